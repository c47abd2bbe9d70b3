import { groupBy } from '../groups.js'
import type { RatedTrial } from '../store/report-schema.js'
import type { AgentSummary, GroupSummary, Measure } from '../store/summary-schema.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { meansByEval } from './groups.js'
import { MEASURES, type MeasureDefinition, type MeasureName, share } from './measures.js'
import { describeRates, passAtK, passHatK } from './rates.js'
import { clip, describeSample } from './statistics.js'

const LARGEST_LISTED_K = 10

function measure(trials: readonly RatedTrial[], { scale, of }: MeasureDefinition): Measure {
  const means = [...meansByEval(trials, of).values()]
  if (scale === 'rate') return describeRates(means)
  const description = describeSample(means)
  return { ...description, ci95: clip(description.ci95, 0, scale === 'share' ? 1 : Number.POSITIVE_INFINITY) }
}

export function summariseGroup(trials: readonly RatedTrial[]): GroupSummary {
  const tally = (result: TrialRecord['result']): number => trials.filter((trial) => trial.result === result).length
  return {
    pass: tally('pass'),
    partial: tally('partial'),
    fail: tally('fail'),
    blocked: tally('blocked'),
    unscored: tally('unscored'),
    timedOut: trials.filter(({ timedOut }) => timedOut).length,
    qa: measure(trials, MEASURES.qa),
  }
}

export function summariseAgent(trials: readonly RatedTrial[], rank: number | null): AgentSummary {
  const group = summariseGroup(trials)
  const measures = Object.entries(MEASURES).map(([name, definition]) => [name, measure(trials, definition)])
  const spend = spendOf(trials)
  return {
    ...group,
    ...(Object.fromEntries(measures) as Record<MeasureName, Measure>),
    rank,
    unknownUsage: trials.filter(({ score, tokenUsage }) => score !== null && !tokenUsage.totalTokens).length,
    passK: passKOf(trials),
    spend,
    costPerPassUsd: costPerPass(trials, spend, group.pass),
    judgedShare: measure(trials, share(judgedShareOf)).mean,
  }
}

function passKOf(trials: readonly TrialRecord[]): AgentSummary['passK'] {
  const scored = trials.filter(({ score }) => score !== null)
  const evals = [...groupBy(scored, ({ evalId }) => evalId).values()].map((own) => ({
    tries: own.length,
    passes: own.filter(({ result }) => result === 'pass').length,
  }))
  const most = evals.reduce((longest, { tries }) => Math.max(longest, tries), 0)
  const ks = Array.from({ length: most }, (_, index) => index + 1).filter((k) => k <= LARGEST_LISTED_K || k === most)
  const rate = (estimate: typeof passAtK, k: number): Measure =>
    describeRates(evals.flatMap(({ tries, passes }) => estimate(tries, passes, k) ?? []))
  return ks.map((k) => ({ k, passAtK: rate(passAtK, k), passHatK: rate(passHatK, k) }))
}

export function judgedShareOf({ checks, judgement, hunt }: TrialRecord): number {
  if (judgement?.status !== 'judged') return 0
  // Of a hunt, the share of its findings.
  if (hunt?.reports.length) return hunt.reports.filter(({ by }) => by === 'judge').length / hunt.reports.length
  return judgement.weight / checks.reduce((sum, { weight }) => sum + weight, 0)
}

function spendOf(trials: readonly TrialRecord[]): AgentSummary['spend'] {
  const finished = trials.filter(({ telemetry }) => telemetry).map(({ tokenUsage }) => tokenUsage)
  const all = [
    ...finished,
    ...trials.flatMap(({ failedAttempts }) => failedAttempts.map(({ tokenUsage }) => tokenUsage)),
  ]
  const sum = (field: 'totalTokens' | 'estimatedCostUsd'): number | null =>
    all.reduce<number | null>((total, usage) => (usage[field] === null ? total : (total ?? 0) + usage[field]), null)
  return {
    totalTokens: sum('totalTokens'),
    costUsd: sum('estimatedCostUsd'),
    tokensComplete: all.every(({ totalTokens, partial }) => totalTokens !== null && !partial),
    costComplete: all.every(({ estimatedCostUsd, partial }) => estimatedCostUsd !== null && !partial),
    usesFallback: all.some(({ source }) => source === 'fallback'),
  }
}

/** A request that was refused has no cost to report, so only a scored trial without one makes this unknown. */
function costPerPass(
  trials: readonly TrialRecord[],
  { costUsd }: AgentSummary['spend'],
  passes: number,
): number | null {
  const isUnknown = trials.some(({ score, tokenUsage }) => score !== null && tokenUsage.estimatedCostUsd === null)
  return costUsd === null || isUnknown || passes === 0 ? null : costUsd / passes
}
