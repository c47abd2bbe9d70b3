import { existsSync } from 'node:fs'
import path from 'node:path'
import { buildPrompt } from '../agents/prompt.js'
import type { Catalog } from '../catalog/catalog.js'
import type { Config } from '../config/load.js'
import { settingsSchema } from '../config/schema.js'
import { InputError } from '../errors.js'
import { groupBy } from '../groups.js'
import { displayPath } from '../paths.js'
import { caseFiles, readManifest, readTrial } from '../store/run-folder.js'
import { count } from '../text.js'
import type { PlannedEval, PlannedTrial } from './context.js'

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
