import { existsSync } from 'node:fs'
import { mkdir, readdir } from 'node:fs/promises'
import path from 'node:path'
import fs from 'fs-extra'
import { buildPrompt } from '../agents/prompt.js'
import type { Catalog } from '../catalog/catalog.js'
import type { Config } from '../config/load.js'
import { settingsSchema } from '../config/schema.js'
import { InputError } from '../errors.js'
import { displayPath } from '../paths.js'
import { groupBy } from '../scoring/groups.js'
import type { Manifest } from '../store/manifest-schema.js'
import { caseFiles, readManifest, readTrial } from '../store/run-folder.js'
import { count, listSome } from '../text.js'
import type { PlannedEval, PlannedTrial } from './context.js'
import { type Plan, trialsIn } from './plan.js'
import { changedInputs, withFreshHashes } from './resume.js'

const KEPT_REPORTS = ['manifest.json', 'run.json', 'summary.json', 'scores.md', 'scores.csv', 'report.html']

/** The trials of a stored run that have work to grade again. The settings of today select nothing. */
export function storedEvals(config: Config, catalog: Catalog, warn: (message: string) => void): PlannedEval[] {
  const { runId } = config.settings
  if (runId === undefined) throw new InputError('Name the run to score, with --run-id or BENCHMARK_RUN_ID.')
  const runDir = path.join(config.resultsDir, runId)
  const manifest = readManifest(runDir)
  if (!manifest) throw new InputError(`There is no run "${runId}" in ${displayPath(config.resultsDir)}.`)
  const profile = settingsSchema.shape.promptProfile.parse(manifest.reproducibility.settings.promptProfile)

  const worked = manifest.trials.filter(({ caseId }) => existsSync(caseFiles(runDir, caseId).work))
  if (worked.length === 0) throw new InputError(`The run "${runId}" has no work to score: no agent finished in it.`)
  const idle = manifest.trials.length - worked.length
  if (idle > 0) warn(`${count(idle, 'trial')} had no work to grade. To launch agents, resume the run.`)

  return [...groupBy(worked, ({ evalId }) => evalId)].map(([evalId, own]) => {
    const entry = catalog.entries.find((each) => each.evalId === evalId)
    if (!entry) throw new InputError(`The run "${runId}" has trials of "${evalId}", which is no longer an eval here.`)
    if (entry.kind === 'broken') throw new InputError(entry.problem)
    const trials = own.map((trial): PlannedTrial => {
      const folder = readTrial(runDir, trial.caseId)?.solution
      return { ...trial, play: folder === undefined ? undefined : { kind: 'solution', folder } }
    })
    return { file: entry.file, fixture: entry.fixture, prompt: buildPrompt(entry.fixture, profile), trials }
  })
}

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
