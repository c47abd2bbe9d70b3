import { readFileSync } from 'node:fs'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { openRun } from '../../src/run/open-run.js'
import { readBaseline } from '../../src/store/baseline-file.js'
import { readScoresCsv } from '../../src/store/read-scores-csv.js'
import { readWork } from '../../src/store/work.js'
import { createProject } from '../support/project.js'

// A project and its run, as a release wrote them. Never edit them: a later version must open them as they are.
const RELEASED = `${import.meta.dirname}/format-1`
const RUN = `${RELEASED}/stored/format-1`
const written = (file) => JSON.parse(readFileSync(file, 'utf8'))

test('a run of format 1 opens whole from its folder, its run.json and its CSV, and so does its baseline', async () => {
  const { runsByEval } = written(`${RUN}/run.json`)

  expect(openRun(RUN).runsByEval).toMatchObject(runsByEval)
  expect(openRun(`${RUN}/run.json`)).toMatchObject(written(`${RUN}/run.json`))
  expect(readScoresCsv(`${RUN}/scores.csv`).map(({ trial }) => trial.score)).toEqual([1, null, 0, 1])
  expect(readBaseline(`${RELEASED}/baseline.json`)).toMatchObject(written(`${RELEASED}/baseline.json`))
  expect(String((await readWork(RUN, 'case-001')).changes[0].entry.content)).toBe('done\n')
})

test('a run of format 1 is resumed and gated, and none of its agents runs again', async () => {
  const project = createProject()
  fs.copySync(RELEASED, project.root)
  fs.moveSync(`${project.root}/settings.env`, `${project.root}/.env`)
  fs.moveSync(`${project.root}/stored/format-1`, project.runDir)

  const run = await project.runEvals({ BENCHMARK_BASELINE: 'baseline.json', BENCHMARK_FAIL_ON_REGRESSION: '1' })

  expect([run.exitCode, run.stdout], run.all).toEqual([0, expect.stringContaining('3 trials already scored')])
  expect(project.json('summary.json').summary.byAgent.bot).toMatchObject(
    written(`${RUN}/summary.json`).summary.byAgent.bot,
  )
  expect(project.has('results/run/report.html')).toBe(true)
})
