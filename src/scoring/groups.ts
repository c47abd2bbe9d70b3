import { groupBy } from '../groups.js'
import { mean } from './statistics.js'

/**
 * Repetitions of one eval are not independent, so statistics start from one mean per eval.
 * Trials without a score, or without the figure, are left out.
 */
export function meansByEval<Trial extends { evalId: string; score: number | null }>(
  trials: readonly Trial[],
  figureOf: (trial: Trial) => number | null = ({ score }) => score,
): Map<string, number> {
  const means = [...groupBy(trials, ({ evalId }) => evalId)].flatMap(([evalId, own]) => {
    const figures = own.flatMap((trial) => (trial.score === null ? [] : (figureOf(trial) ?? [])))
    return figures.length > 0 ? [[evalId, mean(figures)] as const] : []
  })
  return new Map(means)
}

/** `a` minus `b`, on the evals that both have. */
export function pairedDifferences(a: ReadonlyMap<string, number>, b: ReadonlyMap<string, number>): number[] {
  return [...a].flatMap(([evalId, value]) => {
    const other = b.get(evalId)
    return other === undefined ? [] : [value - other]
  })
}
