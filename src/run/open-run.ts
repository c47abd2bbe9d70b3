import { existsSync, statSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { settingsSchema } from '../config/schema.js'
import { InputError } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { displayPath } from '../paths.js'
import { buildReport } from '../scoring/report.js'
import { onSameTerms } from '../scoring/same-terms.js'
import { readFailedAttempts } from '../store/attempts.js'
import { type RunFile, runFileSchema } from '../store/report-schema.js'
import { readManifest, readTrial } from '../store/run-folder.js'
import { recordOf } from '../trial/records.js'

/** The file or folder that a path or a run id stands for. */
export function locateRun(given: string, cwd: string, resultsDir: string): string {
  const [asPath, asId] = [path.resolve(cwd, given), path.resolve(resultsDir, given)]
  const found = [asPath, asId].find(
    (place) =>
      (existsSync(place) && statSync(place).isFile()) ||
      ['manifest.json', 'run.json'].some((name) => existsSync(path.join(place, name))),
  )
  if (found) return found
  throw new InputError(`"${given}" is not a file, a folder with a run.json, or a run in ${displayPath(resultsDir)}.`)
}

/** Reads a run folder or a `run.json`, and changes nothing. */
export function openRun(place: string): RunFile {
  if (statSync(place).isFile()) return readRunFile(place)
  const runFile = path.join(place, 'run.json')
  // The stored trials come first, since a run that was killed has no run.json, or an old one.
  const manifest = existsSync(path.join(place, 'cases')) || !existsSync(runFile) ? readManifest(place) : undefined
  if (!manifest) return readRunFile(runFile)

  const { sandbox, settings } = manifest.reproducibility
  const unfinished = { kind: 'unscored', cause: 'interrupted', reason: 'the run ended before this trial did' } as const
  const records = manifest.trials.map(
    (trial) =>
      readTrial(place, trial.caseId) ??
      recordOf(trial, unfinished, { sandbox: sandbox.kind, failedAttempts: readFailedAttempts(place, trial.caseId) }),
  )
  const weighting = settingsSchema.pick({ overallQaWeight: true, tokenBaselineQaThreshold: true }).parse(settings)
  return buildReport(manifest, onSameTerms(records), weighting)
}

function readRunFile(file: string): RunFile {
  if (!z.object({ runsByEval: z.object({}) }).safeParse(readJsonFile(file, z.unknown())).success) {
    throw new InputError(`${displayPath(file)} is not a run.json: it has no "runsByEval".`)
  }
  return readJsonFile(file, runFileSchema)
}
