import { existsSync } from 'node:fs'
import { mkdir, readdir } from 'node:fs/promises'
import path from 'node:path'
import fs from 'fs-extra'
import { InputError } from '../errors.js'
import type { Manifest } from '../store/manifest-schema.js'
import { caseFiles, REPORT_NAMES } from '../store/run-folder.js'
import { readWork } from '../store/work.js'
import { listSome } from '../text.js'
import { type Plan, trialsIn } from './plan.js'
import { changedInputs, withFreshHashes } from './resume.js'

const KEPT_REPORTS = ['manifest.json', ...REPORT_NAMES]

/** Checks that every stored trial can be graded again, and only then moves the scores of now to `earlier/<n>/`. */
export async function reopenForScoring(
  runDir: string,
  stored: Manifest,
  fresh: Manifest,
  plan: Plan,
): Promise<Manifest> {
  const blocked = plan.evals.filter(({ blockedBy }) => blockedBy)
  const problems = [
    ...changedInputs(stored.reproducibility, fresh.reproducibility).map((inputs) => `${inputs} have changed`),
    ...(blocked[0]
      ? [`${listSome(blocked.map(({ fixture }) => fixture.evalId))} cannot run here (${blocked[0].blockedBy})`]
      : []),
    ...(stored.reproducibility.judge && !fresh.reproducibility.judge
      ? [
          `it had a judge (${stored.reproducibility.judge.model}), whose verdicts would be lost. Set BENCHMARK_JUDGE_PROVIDER`,
        ]
      : []),
  ]
  if (problems.length > 0)
    throw new InputError(`The run "${stored.runId}" cannot be scored again: ${problems.join('; ')}.`)
  for (const { caseId } of stored.trials) await readWork(runDir, caseId)

  await mkdir(path.join(runDir, 'earlier'), { recursive: true })
  const numbers = (await readdir(path.join(runDir, 'earlier'))).map(Number).filter(Number.isInteger)
  const earlier = path.join(runDir, 'earlier', String(Math.max(0, ...numbers) + 1))
  for (const name of KEPT_REPORTS.filter((each) => existsSync(path.join(runDir, each)))) {
    await fs.copy(path.join(runDir, name), path.join(earlier, name))
  }
  for (const { caseId } of stored.trials) {
    const { trial } = caseFiles(runDir, caseId)
    if (existsSync(trial)) await fs.copy(trial, caseFiles(earlier, caseId).trial)
  }
  for (const { caseId } of trialsIn(plan)) await fs.remove(caseFiles(runDir, caseId).trial)
  return {
    ...stored,
    evals: { ...stored.evals, ...fresh.evals },
    reproducibility: {
      ...withFreshHashes(stored.reproducibility, fresh.reproducibility),
      judge: fresh.reproducibility.judge,
    },
  }
}
