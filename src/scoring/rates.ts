import { type Description, describeSample, type Interval } from './statistics.js'

const Z_95 = 1.959963984540054

export function wilson(successes: number, n: number): Interval {
  const [rate, spread] = [successes / n, Z_95 ** 2 / n]
  const centre = (rate + spread / 2) / (1 + spread)
  const margin = (Z_95 * Math.sqrt((rate * (1 - rate)) / n + spread / (4 * n))) / (1 + spread)
  return [rate === 0 ? 0 : Math.max(0, centre - margin), rate === 1 ? 1 : Math.min(1, centre + margin)]
}

/** Takes one rate per eval. Counting repetitions as observations would make the interval too narrow. */
export function describeRates(rates: readonly number[]): Description {
  const description = describeSample(rates)
  const { n, mean } = description
  return { ...description, ci95: mean === null || n < 2 ? null : wilson(mean * n, n) }
}

/** The unbiased chance that all of k tries pass, from `passes` in `n`. */
export function passHatK(n: number, passes: number, k: number): number | null {
  if (k > n) return null
  let chance = 1
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passes - drawn) / (n - drawn)
  return chance
}

/** The unbiased chance that at least one of k tries passes. */
export function passAtK(n: number, passes: number, k: number): number | null {
  const allFail = passHatK(n, n - passes, k)
  return allFail === null ? null : 1 - allFail
}
