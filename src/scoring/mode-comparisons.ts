import { CONTEXT_MODES, splitMode } from '../context/modes.js'
import { groupBy } from '../groups.js'
import type { RatedTrial } from '../store/report-schema.js'
import type { ModeComparison } from '../store/summary-schema.js'
import { meansByEval, pairedDifferences } from './groups.js'
import { MEASURE_NAMES, MEASURES } from './measures.js'
import { holm, pairedT } from './statistics.js'

/** Each mode against each with less context, for one agent and one measure at a time. */
export function compareModes(trials: readonly RatedTrial[]): ModeComparison[] {
  const byAgent = groupBy(trials, ({ agent, layer }) => `${layer}\n${splitMode(agent).agent}`)
  return [...byAgent].flatMap(([key, own]) => {
    const [{ agent: name, layer }] = own
    const ownModes = groupBy(own, ({ agent }) => splitMode(agent).mode)
    // A merge gives a run's name only to the modes that differed, such as by their provider. The others are shared.
    const shared = byAgent.get(key.replace(/ \[.*\]$/, '')) ?? []
    const byMode = new Map([...groupBy(shared, ({ agent }) => splitMode(agent).mode), ...ownModes])
    const modes = CONTEXT_MODES.filter((mode) => byMode.has(mode))
    const pairs = modes
      .flatMap((a, index) => modes.slice(0, index).map((b) => ({ a, b })))
      .filter(({ a, b }) => ownModes.has(a) || ownModes.has(b))
    if (pairs.length === 0) return []

    return MEASURE_NAMES.flatMap((measure) => {
      const means = new Map(modes.map((mode) => [mode, meansByEval(byMode.get(mode) ?? [], MEASURES[measure].of)]))
      const tests = pairs
        .map(({ a, b }) => ({
          a,
          b,
          ...pairedT(pairedDifferences(means.get(a) ?? new Map(), means.get(b) ?? new Map())),
        }))
        .filter(({ n }) => n > 0)
      const adjusted = holm(tests.map(({ p }) => p))
      return tests.map(({ a, b, n, mean, ci95, p }, index) => ({
        ...{ agent: splitMode(name).agent, layer, measure, a, b },
        ...{ n, meanDifference: mean, ci95, p, pAdjusted: adjusted[index] ?? null },
      }))
    })
  })
}
