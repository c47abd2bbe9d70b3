import { pairedDifferences } from './groups.js'
import type { MeasureDefinition } from './measures.js'
import { describeSample, detectableEffect, type Interval, mean, NO_VARIANCE, POWER, tQuantile } from './statistics.js'

/** A drop is a change for the worse: absolute for a score or rate, and a share of the baseline's mean for an amount. */
export interface Change {
  /** `undecided` is a drop past the threshold on a single eval, which gives no interval. */
  verdict: 'within-threshold' | 'within-noise' | 'regressed' | 'undecided'
  /** Evals that have the measure on both sides. */
  n: number
  before: number
  after: number
  drop: number
  ci95: Interval | null
  /** The smallest true drop that would trip the gate four times in five, at the spread that was seen. */
  detectable: number | null
  varies: boolean
}

/** A drop of exactly the threshold must not pass it by a rounding error. */
const ROUNDING = 1e-9

/** Takes one mean per eval from each side. Gives nothing when they share no eval. */
export function measureChange(
  was: ReadonlyMap<string, number>,
  is: ReadonlyMap<string, number>,
  { scale, better }: Pick<MeasureDefinition, 'scale' | 'better'>,
  threshold: number,
): Change | undefined {
  const drops = better === 'higher' ? pairedDifferences(was, is) : pairedDifferences(is, was)
  const { n, mean: drop, sd, ci95 } = describeSample(drops)
  if (drop === null) return undefined
  const before = mean([...was].filter(([evalId]) => is.has(evalId)).map(([, value]) => value))
  const unit = scale === 'amount' ? before : 1
  const inUnits = (value: number): number => (value === 0 ? 0 : value / unit)
  const limit = threshold * unit

  const withInterval = ci95 && ci95[0] > NO_VARIANCE ? 'regressed' : 'within-noise'
  return {
    verdict: drop <= limit + ROUNDING * unit ? 'within-threshold' : ci95 ? withInterval : 'undecided',
    n,
    before,
    after: better === 'higher' ? before - drop : before + drop,
    drop: inUnits(drop),
    ci95: ci95 && [inUnits(ci95[0]), inUnits(ci95[1])],
    detectable: sd === null ? null : inUnits(smallestDetectable(n, sd, limit)),
    varies: sd !== null && sd >= NO_VARIANCE,
  }
}

/** The measured drop has to clear both the threshold and the interval's margin, so the higher bar decides. */
function smallestDetectable(n: number, sd: number, limit: number): number {
  return Math.max(limit + (tQuantile(POWER, n - 1) * sd) / Math.sqrt(n), detectableEffect(n) * sd)
}
