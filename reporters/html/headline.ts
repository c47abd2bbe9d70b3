import type { Comparison } from '../../src/store/summary-schema.js'
import { count, listSome } from '../../src/text.js'
import { interval, points } from '../format.js'
import type { League } from '../tables.js'

const MOST_CONCLUSIONS = 4

/** A league's result in one sentence, and the comparisons behind it. It names a winner only when that leads all. */
export function headlineOf(leagues: League[], comparisons: Comparison[]): { headline: string; conclusions: string[] } {
  const league = leagues.find(({ agents }) => agents.some(([, { rank }]) => rank !== null))
  const scored = league?.agents.filter(([, { rank }]) => rank !== null) ?? []
  const [first, ...others] = scored
  if (!first) return { headline: 'No trial has a score', conclusions: [] }

  const [name, { qa }] = first
  if (others.length === 0) {
    const range = qa.ci95 ? `Its 95% interval is ${interval(qa.ci95)}.` : 'One eval gives no interval.'
    return {
      headline: `${name} scores ${points(qa.mean)} on ${count(qa.n, league?.kind === 'Hunts' ? 'hunt' : 'eval')}`,
      conclusions: [`${range} No other agent has a score to compare it with.`],
    }
  }
  if (league?.kind === 'Hunts') {
    const best = scored.filter(([, { rank }]) => rank === first[1].rank).map(([agent]) => agent)
    const headline =
      best.length > 1 ? `No clear winner: ${listSome(best)} share the first rank` : `${name} ranks first in the hunts`
    return { headline, conclusions: [] }
  }

  const rivals = others.map(([rival]) => ({
    rival,
    comparison: comparisons.find(({ a, b }) => (a === name && b === rival) || (a === rival && b === name)),
  }))
  const unbeaten = rivals.filter(({ comparison }) => comparison?.leader !== name).map(({ rival }) => rival)
  const beaten = rivals.length === 1 ? rivals[0]?.rival : 'every other scored agent'
  return {
    headline:
      unbeaten.length > 0
        ? `No clear winner: the data cannot separate ${name} from ${listSome(unbeaten, 3)}`
        : `${name} leads ${beaten}, by more than chance explains`,
    conclusions: rivals.flatMap(({ comparison }) => comparison?.conclusion ?? []).slice(0, MOST_CONCLUSIONS),
  }
}
