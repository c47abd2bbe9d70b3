import { MEASURES } from '../../src/scoring/measures.js'
import type { RatedTrial } from '../../src/store/report-schema.js'
import { dollars, duration, points, tokens } from '../format.js'
import type { League } from '../tables.js'
import type { TradeOff } from './page-data.js'

const AXES = [
  { measure: 'Cost', field: 'costUsd', format: dollars },
  { measure: 'Tokens', field: 'totalTokens', format: tokens },
  { measure: 'Time', field: 'durationMs', format: duration },
] as const

/** QA against each of cost, tokens and time that is known. One that can compare agents comes before one that cannot. */
export function tradeOffsOf({ agents }: League, trials: RatedTrial[], colorOf: (agent: string) => number): TradeOff[] {
  const scored = agents.flatMap(([agent, summary]) =>
    summary.qa.mean === null ? [] : { agent, summary, mean: summary.qa.mean },
  )
  const tradeOffs = AXES.map(({ measure, field, format }): TradeOff => {
    const known = scored
      .flatMap(({ agent, summary, mean }) => {
        const amount = summary[field].mean
        return amount === null ? [] : { label: agent, mean, ci95: summary.qa.ci95, amount, color: colorOf(agent) }
      })
      .sort((a, b) => a.amount - b.amount)
    const placed = known.map((point) => ({ ...point, isOnFrontier: !known.some((other) => beats(other, point)) }))
    const hasGaps = ({ label }: { label: string }): boolean =>
      trials.some(
        (trial) =>
          trial.agent === label &&
          trial.score !== null &&
          (MEASURES[field].of(trial) === null || (measure !== 'Time' && trial.tokenUsage.partial)),
      )
    const described = (isOnFrontier: boolean): string[] =>
      placed
        .filter((point) => point.isOnFrontier === isOnFrontier)
        .map(({ label, mean, amount }) => `${label} (${points(mean)} for ${format(amount)})`)
    const sentences: [string, string[]][] = [
      [placed.length > 1 ? 'On the frontier' : 'Shown', described(true)],
      ['Behind it', described(false)],
      [`${measure} not fully known`, known.filter(hasGaps).map(({ label }) => label)],
      [
        `${measure} unknown, so not shown`,
        scored.filter(({ summary }) => summary[field].mean === null).map(({ agent }) => agent),
      ],
    ]
    const summary = sentences.flatMap(([start, items]) => (items.length > 0 ? `${start}: ${items.join(', ')}.` : []))
    return { measure, points: placed, summary: summary.join(' ') }
  })
  const reach = (tradeOff: TradeOff): number => Math.min(tradeOff.points.length, 2)
  return tradeOffs.filter(reach).sort((a, b) => reach(b) - reach(a))
}

type Point = { mean: number; amount: number }

function beats(a: Point, b: Point): boolean {
  return a.mean >= b.mean && a.amount <= b.amount && (a.mean > b.mean || a.amount < b.amount)
}
