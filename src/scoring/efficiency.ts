import { groupBy } from '../groups.js'
import type { RatedTrial, Report } from '../store/report-schema.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { reaches } from './score.js'

export type Weighting = Report['qaBench']['weighting']

/** Rates each trial's tokens against the leanest good trial of the same eval, repetition and layer. */
export function rateTrials(trials: readonly TrialRecord[], weighting: Weighting): RatedTrial[] {
  const { overallQaWeight: weight, tokenBaselineQaThreshold: threshold } = weighting
  const roundOf = ({ layer, evalId, repetition }: TrialRecord): string => `${layer}/${evalId}/${repetition}`
  const good = trials.filter(
    ({ score, tokenUsage }) => tokenUsage.totalTokens && score !== null && reaches(score, threshold),
  )
  const fewest = new Map<string, number>()
  for (const [round, own] of groupBy(good, roundOf)) {
    // A partial count is only a lower bound, which would make every complete one look wasteful.
    const complete = own.filter(({ tokenUsage }) => !tokenUsage.partial)
    fewest.set(
      round,
      Math.min(...(complete.length > 0 ? complete : own).map(({ tokenUsage }) => tokenUsage.totalTokens ?? 0)),
    )
  }

  return trials.map((trial) => {
    const { score, tokenUsage } = trial
    if (score === null) return { ...trial, tokenEfficiency: null, overall: null }
    const ratio = tokenUsage.totalTokens ? (fewest.get(roundOf(trial)) ?? 0) / tokenUsage.totalTokens : 0
    const tokenEfficiency = Math.min(ratio, reaches(score, threshold) ? 1 : score)
    return { ...trial, tokenEfficiency, overall: Math.min(1, weight * score + (1 - weight) * tokenEfficiency) }
  })
}
