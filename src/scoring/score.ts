export const PASS_FROM = 0.7
export const PARTIAL_FROM = 0.4

export type Verdict = 'pass' | 'partial' | 'fail'

/** Weights such as 0.1 and 0.6 must not miss a threshold by a rounding error. */
const ROUNDING = 1e-9

/** The weighted mean of the checks, under the lowest cap of the guards that tripped. */
export function combineScore(
  checks: { score: number; weight: number }[],
  guards: { cap: number; tripped: boolean }[],
): number {
  const earned = checks.reduce((sum, { score, weight }) => sum + score * weight, 0)
  const possible = checks.reduce((sum, { weight }) => sum + weight, 0)
  return Math.min(earned / possible, 1, ...guards.filter(({ tripped }) => tripped).map(({ cap }) => cap))
}

export function reaches(score: number, threshold: number): boolean {
  return score >= threshold - ROUNDING
}

export function verdictOf(score: number): Verdict {
  if (reaches(score, PASS_FROM)) return 'pass'
  return reaches(score, PARTIAL_FROM) ? 'partial' : 'fail'
}
