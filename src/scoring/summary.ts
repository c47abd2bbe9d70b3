import type { AgentSummary, Comparison } from '../store/report-schema.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { clip, describeSample, holm, mean, pairedT } from './statistics.js'

export function groupBy<Item>(items: readonly Item[], keysOf: (item: Item) => string | string[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>()
  for (const item of items) {
    for (const key of [keysOf(item)].flat()) {
      if (!groups.has(key)) groups.set(key, [])
      groups.get(key)?.push(item)
    }
  }
  return groups
}

export function mapGroups<Item, Value>(
  groups: Map<string, Item[]>,
  map: (items: Item[]) => Value,
): Record<string, Value> {
  return Object.fromEntries([...groups].map(([key, items]) => [key, map(items)]))
}

/** Repetitions of one eval are not independent, so statistics start from one mean per eval. */
export function meansByEval(trials: readonly TrialRecord[]): Map<string, number> {
  const scored = trials.flatMap(({ evalId, score }) => (score === null ? [] : [{ evalId, score }]))
  const groups = groupBy(scored, ({ evalId }) => evalId)
  return new Map([...groups].map(([evalId, group]) => [evalId, mean(group.map(({ score }) => score))]))
}

export function summarise(trials: readonly TrialRecord[]): AgentSummary {
  const tally = (result: TrialRecord['result']): number => trials.filter((trial) => trial.result === result).length
  const qa = describeSample([...meansByEval(trials).values()])
  return {
    pass: tally('pass'),
    partial: tally('partial'),
    fail: tally('fail'),
    blocked: tally('blocked'),
    unscored: tally('unscored'),
    timedOut: trials.filter(({ timedOut }) => timedOut).length,
    spend: spendOf(trials),
    qa: { ...qa, ci95: clip(qa.ci95, 0, 1) },
  }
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

/** Every pair of agents within a layer, on the evals that both have scores for. */
export function compareAgents(trials: readonly TrialRecord[]): Comparison[] {
  return [...groupBy(trials, ({ layer }) => layer).values()].flatMap((ofLayer) => {
    const agents = [...groupBy(ofLayer, ({ agent }) => agent)].map(([name, own]) => ({ name, means: meansByEval(own) }))
    const tests = agents.flatMap((a, index) =>
      agents.slice(index + 1).map((b) => {
        const differences = [...a.means].flatMap(([evalId, score]) => {
          const other = b.means.get(evalId)
          return other === undefined ? [] : [score - other]
        })
        const { n, mean: meanDifference, ci95, p } = pairedT(differences)
        return { a: a.name, b: b.name, n, meanDifference, ci95, p }
      }),
    )
    const adjusted = holm(tests.map(({ p }) => p))
    return tests.map((test, index) => ({ ...test, pAdjusted: adjusted[index] ?? null }))
  })
}
