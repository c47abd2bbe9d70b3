import { groupBy } from '../groups.js'
import type { Comparison } from '../store/summary-schema.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { count } from '../text.js'
import { meansByEval, pairedDifferences } from './groups.js'
import { clip, holm, mean, NO_VARIANCE, pairedT, sampleSizeFor } from './statistics.js'

const ALPHA = 0.05
/** Past this, a number would only say that the two are alike. */
const MOST_EVALS_WORTH_NAMING = 10_000

type Scored = Pick<TrialRecord, 'agent' | 'layer' | 'evalId' | 'score'>

/** Every pair of agents within a layer, on the evals that both have scores for. */
export function compareAgents(trials: readonly Scored[]): Comparison[] {
  return [...groupBy(trials, ({ layer }) => layer).values()].flatMap((ofLayer) => {
    const agents = [...groupBy(ofLayer, ({ agent }) => agent)].map(([name, own]) => ({ name, means: meansByEval(own) }))
    const tests = agents.flatMap((a, index) =>
      agents.slice(index + 1).map((b) => ({ a: a.name, b: b.name, ...pairedT(pairedDifferences(a.means, b.means)) })),
    )
    const adjusted = holm(tests.map(({ p }) => p))
    const strictestAlpha = ALPHA / tests.filter(({ n }) => n > 1).length

    return tests.map(({ a, b, n, mean: difference, sd, ci95, p }, index) => {
      const pAdjusted = adjusted[index] ?? null
      const needed = difference === null || sd === null ? null : evalsToSeparate(difference, sd, strictestAlpha)
      const isSeparated = pAdjusted === null ? needed !== null && n >= needed : pAdjusted < ALPHA
      const found = {
        ...{ a, b, n, meanDifference: difference, ci95, p, pAdjusted },
        leader: isSeparated ? ((difference ?? 0) > 0 ? a : b) : null,
        evalsNeeded: isSeparated || needed === null ? null : Math.max(needed, n + 1),
      }
      return { ...found, conclusion: inWords(found) }
    })
  })
}

function evalsToSeparate(difference: number, sd: number, alpha: number): number | null {
  if (Math.abs(difference) < NO_VARIANCE) return null
  // Equal differences have no t test. Of two equal agents, one passes where the other fails at most one time in four,
  // so a sweep of n evals by either has a chance of at most 2 / 4^n.
  if (sd < NO_VARIANCE) return Math.floor(Math.log2(2 / alpha) / 2) + 1
  return sampleSizeFor(Math.abs(difference) / sd, alpha)
}

/**
 * An agent's rank is 1 + the number of agents that lead it, so those that the data cannot separate share one.
 * Few or erratic scores separate from nobody, which must not lift an agent above one with a higher mean.
 */
export function ranksOf(trials: readonly Scored[], comparisons: readonly Comparison[]): Map<string, number> {
  const beats = new Set(comparisons.map(({ a, b, leader }) => `${leader} ${leader === a ? b : a}`))
  const ranks = new Map<string, number>()
  for (const ofLayer of groupBy(trials, ({ layer }) => layer).values()) {
    const bestFirst = [...groupBy(ofLayer, ({ agent }) => agent)]
      .map(([name, own]) => ({ name, qa: mean([...meansByEval(own).values()]) }))
      .filter(({ qa }) => !Number.isNaN(qa))
      .sort((a, b) => b.qa - a.qa)
    for (const { name, qa } of bestFirst) {
      const leaders = bestFirst.filter((other) => beats.has(`${other.name} ${name}`))
      const higher = bestFirst.filter((other) => other.qa > qa && !beats.has(`${name} ${other.name}`))
      ranks.set(name, Math.max(1 + leaders.length, ...higher.map((other) => ranks.get(other.name) ?? 1)))
    }
  }
  return ranks
}

function inWords({ a, b, n, meanDifference, ci95, leader, evalsNeeded }: Omit<Comparison, 'conclusion'>): string {
  if (meanDifference === null) return `${a} and ${b} have no scored eval in common.`
  const [low, high] = clip(ci95, -1, 1) ?? []
  if (low === undefined || high === undefined) return `${a} and ${b} are not separable: they share only one eval.`
  if (Math.max(-low, high) < NO_VARIANCE) return `${a} and ${b} are not separable: they tie on all ${n} shared evals.`

  const [ahead, behind, from, to] = meanDifference >= 0 ? [a, b, low, high] : [b, a, -high, -low]
  const range = high - low < NO_VARIANCE ? `on each of ${n} evals` : `(${points(from)} to ${points(to)})`
  const gap = `${count(points(Math.abs(meanDifference)), 'point')} ${range}`
  if (leader) return `${ahead} leads ${behind} by ${gap}.`
  const needed = evalsNeeded ?? Number.POSITIVE_INFINITY
  const size = needed > MOST_EVALS_WORTH_NAMING ? 'over 10,000' : `about ${Number(needed.toPrecision(2))}`
  const lean = points(meanDifference) === 0 ? `They differ by ${gap}` : `${ahead} is ahead by ${gap}`
  return `${a} and ${b} are not separable: ${size} evals would be needed. ${lean}.`
}

/** Whole points, but a small figure keeps a decimal, so that a bound above 0 does not read as 0. */
function points(share: number): number {
  return Number((share * 100).toFixed(Math.abs(share) < 0.01 ? 1 : 0))
}
