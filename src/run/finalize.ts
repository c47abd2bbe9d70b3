import { existsSync } from 'node:fs'
import { InputError } from '../errors.js'
import type { Weighting } from '../scoring/efficiency.js'
import { buildReport } from '../scoring/report.js'
import { onSameTerms } from '../scoring/same-terms.js'
import { readFailedAttempts } from '../store/attempts.js'
import type { Report } from '../store/report-schema.js'
import { caseFiles, readManifest, readTrial, writeManifest, writeTrial } from '../store/run-folder.js'
import type { TrialIdentity, TrialRecord } from '../store/trial-schema.js'
import { readWork } from '../store/work.js'
import { type Conclusion, recordOf } from '../trial/records.js'
import { type Judging, judgeTrials } from './judging.js'

export interface Accounting {
  /** Cases that Vitest filtered out after the plan was made, by tag for one. */
  filteredOut: ReadonlySet<string>
  explainMissing(trial: TrialIdentity): Conclusion
  judging?: Judging
}

const LEFT_OUT: Conclusion = {
  kind: 'unscored',
  cause: 'interrupted',
  reason: 'a filter left it out before it had a score',
}

/** Gives every planned trial a stored result, so that none vanishes, judges, and derives the report from the store alone. */
export async function finalize(
  runDir: string,
  { filteredOut, explainMissing, judging }: Accounting,
  weighting: Weighting,
): Promise<Report> {
  const planned = readManifest(runDir)
  if (!planned) throw new InputError(`${runDir} was removed during the run`)

  const stored = new Set<TrialRecord>()
  const found: TrialRecord[] = []
  for (const trial of planned.trials) {
    const { caseId } = trial
    const record = readTrial(runDir, caseId)
    if (record) {
      stored.add(record)
      found.push(record)
    } else if (!filteredOut.has(caseId) || existsSync(caseFiles(runDir, caseId).dir)) {
      // A filter must not drop work that was paid for, and free its case number for another trial.
      const conclusion = filteredOut.has(caseId) ? LEFT_OUT : explainMissing(trial)
      const history = { work: await readWork(runDir, caseId), failedAttempts: readFailedAttempts(runDir, caseId) }
      found.push(recordOf(trial, conclusion, { ...history, sandbox: planned.reproducibility.sandbox.kind }))
    }
  }
  const evened = onSameTerms(found)
  for (const record of evened) if (!stored.has(record)) await writeTrial(runDir, record)
  const records = judging ? await judgeTrials(runDir, evened, judging) : evened

  const evalIds = new Set(records.map(({ evalId }) => evalId))
  const evals = Object.fromEntries(Object.entries(planned.evals).filter(([evalId]) => evalIds.has(evalId)))
  const manifest = { ...planned, evals, trials: records }
  if (records.length < planned.trials.length) await writeManifest(runDir, manifest)
  return buildReport(manifest, records, weighting)
}
