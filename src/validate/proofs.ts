import { existsSync, readdirSync } from 'node:fs'
import path from 'node:path'
import { gradingCodeHash } from '../grading/code-hash.js'
import { groupBy } from '../groups.js'
import { readManifest, readTrial } from '../store/run-folder.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { removeFolder } from '../workspace/tree.js'

export interface Proof {
  fixtureHash: string
  trials: TrialRecord[]
}

export interface Progress extends Proof {
  isComplete: boolean
}

/**
 * The cache is the run folders of earlier validations, so one that was killed loses only the evals in flight.
 * It lies among the results, which no agent can read. Those of another grader are removed.
 */
export async function openCache(resultsDir: string, root: string): Promise<string> {
  const grader = gradingCodeHash(root).slice(0, 16)
  const parent = path.join(resultsDir, '.validate')
  for (const name of namesIn(parent)) if (name !== grader) await removeFolder(path.join(parent, name))
  return path.join(parent, grader)
}

/** The runs in the cache, newest first. */
export function runsIn(cacheDir: string): string[] {
  return namesIn(cacheDir)
    .sort()
    .reverse()
    .map((name) => path.join(cacheDir, name))
}

/** The evals of a run whose trials have all ended. */
export function proofsIn(runDir: string): Map<string, Proof> {
  return new Map([...progressIn(runDir)].filter(([, { isComplete }]) => isComplete))
}

/** Each eval of a run, with those of its trials that ran to their end. */
export function progressIn(runDir: string): Map<string, Progress> {
  const manifest = readManifest(runDir)
  const progress = new Map<string, Progress>()
  for (const [evalId, planned] of groupBy(manifest?.trials ?? [], (trial) => trial.evalId)) {
    const trials = planned
      .flatMap(({ caseId }) => readTrial(runDir, caseId) ?? [])
      .filter((trial) => !isCutShort(trial))
    const fixtureHash = manifest?.reproducibility.fixtureHashes[evalId] ?? ''
    progress.set(evalId, { fixtureHash, trials, isComplete: trials.length === planned.length })
  }
  return progress
}

function isCutShort({ failureTaxonomy }: TrialRecord): boolean {
  return failureTaxonomy.some((label) => label === 'interrupted' || label === 'not-graded')
}

function namesIn(dir: string): string[] {
  return existsSync(dir)
    ? readdirSync(dir, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []))
    : []
}
