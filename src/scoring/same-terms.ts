import type { TrialRecord } from '../store/trial-schema.js'
import { settle } from './settle.js'

/**
 * Compared agents get the same terms: a process check that one of them gave no events for is left out for all.
 * Calibration agents, which have no telemetry, are compared with nobody. Unchanged trials are given back as they are.
 */
export function onSameTerms(trials: TrialRecord[]): TrialRecord[] {
  const launched = trials.filter(({ telemetry }) => telemetry !== null)
  const keyOf = ({ evalId, layer }: TrialRecord, checkId: string): string => `${evalId}/${layer}/${checkId}`
  const lacking = new Set(launched.flatMap((trial) => trial.omittedChecks.map((id) => keyOf(trial, id))))

  return trials.map((trial) => {
    const dropped = trial.checks.filter(({ id, isProcess }) => isProcess && lacking.has(keyOf(trial, id)))
    if (dropped.length === 0) return trial
    return settle({
      ...trial,
      checks: trial.checks.filter((check) => !dropped.includes(check)),
      omittedChecks: [...trial.omittedChecks, ...dropped.map(({ id }) => id)],
    })
  })
}
