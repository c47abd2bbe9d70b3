import { createRequire } from 'node:module'

export type Interval = [low: number, high: number]

export interface Description {
  n: number
  mean: number | null
  median: number | null
  sd: number | null
  ci95: Interval | null
}

// These take 0.4 s to load, which only the end of a run should pay.
const require = createRequire(import.meta.url)
type Distribution = (x: number, degreesOfFreedom: number) => number
export const tQuantile: Distribution = (p, df) =>
  (require('@stdlib/stats-base-dists-t-quantile') as Distribution)(p, df)
export const tCdf: Distribution = (t, df) => (require('@stdlib/stats-base-dists-t-cdf') as Distribution)(t, df)

export function mean(values: readonly number[]): number {
  // Summing differences from the first value keeps the mean of equal values exact.
  const first = values[0] ?? Number.NaN
  return first + values.reduce((sum, value) => sum + (value - first), 0) / values.length
}

/** The sample's sd and Student-t interval, which one value cannot give. */
export function describeSample(values: readonly number[]): Description {
  const n = values.length
  if (n === 0) return { n, mean: null, median: null, sd: null, ci95: null }
  const centre = mean(values)
  const median = mean(values.toSorted((a, b) => a - b).slice(Math.ceil(n / 2) - 1, Math.floor(n / 2) + 1))
  if (n === 1) return { n, mean: centre, median, sd: null, ci95: null }

  const sd = Math.sqrt(values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / (n - 1))
  const margin = sd === 0 ? 0 : (tQuantile(0.975, n - 1) * sd) / Math.sqrt(n)
  return { n, mean: centre, median, sd, ci95: [centre - margin, centre + margin] }
}

export function clip(interval: Interval | null, low: number, high: number): Interval | null {
  return interval && [Math.max(low, interval[0]), Math.min(high, interval[1])]
}

/** Below this, differences vary only by floating-point error. */
export const NO_VARIANCE = 1e-12

/** A two-sided paired t test. Without variance there is no p. */
export function pairedT(differences: readonly number[]): Description & { p: number | null } {
  const description = describeSample(differences)
  const { n, mean: centre, sd } = description
  if (centre === null || sd === null || sd < NO_VARIANCE) return { ...description, p: null }
  return { ...description, p: 2 * tCdf(-Math.abs(centre / (sd / Math.sqrt(n))), n - 1) }
}

export const POWER = 0.8

/** The smallest true mean, in standard deviations, that a two-sided t test on n values finds four times in five. */
export function detectableEffect(n: number, alpha = 0.05): number {
  return (tQuantile(1 - alpha / 2, n - 1) + tQuantile(POWER, n - 1)) / Math.sqrt(n)
}

/** The fewest values with which such a test finds that effect. It gives up at a million. */
export function sampleSizeFor(effect: number, alpha = 0.05): number {
  let [tooFew, enough] = [1, 1_000_000]
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2)
    if (detectableEffect(middle, alpha) <= effect) enough = middle
    else tooFew = middle
  }
  return enough
}

/** Holm's step-down adjustment, in the order given. A test without a p is not part of the family. */
export function holm(ps: readonly (number | null)[]): (number | null)[] {
  const ascending = ps.filter((p) => p !== null).sort((a, b) => a - b)
  const scaled = ascending.map((p, rank) => Math.min(1, p * (ascending.length - rank)))
  return ps.map((p) => (p === null ? null : Math.max(...scaled.slice(0, ascending.lastIndexOf(p) + 1))))
}
