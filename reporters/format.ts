import { lossesOf, points } from '../src/scoring/losses.js'
import type { TrialRecord } from '../src/store/trial-schema.js'

export { lossesOf, points }

export function interval(bounds: readonly [number, number] | null, format: (bound: number) => string = points): string {
  return bounds ? bounds.map((bound) => format(bound)).join(' to ') : 'n/a'
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)}ms`
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)}s`
  const seconds = Math.round(milliseconds / 1000)
  const twoDigits = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0')
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${twoDigits(seconds)}s`
  return `${Math.floor(seconds / 3600)}h ${twoDigits(seconds / 60)}m`
}

export function tokens(amount: number): string {
  return new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 })
    .format(amount)
    .replace('K', 'k')
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`
}

export function probability(p: number | null): string {
  return p === null ? 'n/a' : p < 0.001 ? 'under 0.001' : p.toFixed(3)
}

export function orUnknown(value: number | null, format: (value: number) => string): string {
  return value === null ? 'n/a' : format(value)
}

/** A trial's findings, true for each one in its favour. A bug, a refactor and a criterion each count as one. */
function findingsOf({ checks, guards, judgement }: TrialRecord): boolean[] {
  const ofChecks = checks.flatMap(({ score, variants = [], isJudged }) => {
    if (isJudged && judgement?.status === 'judged') {
      return judgement.criteria.map(({ kind, verdict }) => verdict === (kind === 'pass' ? 'met' : 'not-met'))
    }
    const parts = variants.map(({ verdict }) => verdict === 'caught' || verdict === 'survived')
    return parts.length > 0 && parts.every(Boolean) === (score === 1) ? parts : [score === 1]
  })
  return [...ofChecks, ...guards.filter(({ tripped }) => tripped).map(() => false)]
}

export function resultOf({
  result,
  pending,
}: Pick<TrialRecord, 'result' | 'pending'>): TrialRecord['result'] | 'pending' {
  return pending ? 'pending' : result
}

/** Such as `7p/0f pass`, or for repetitions that differ `12p/2f 1 pass, 1 partial`. */
export function cellOf(trials: TrialRecord[]): string {
  const findings = trials.filter(({ score }) => score !== null).flatMap(findingsOf)
  const passed = findings.filter(Boolean).length
  const results = trials.map((trial) => (trial.timedOut ? 'timeout' : resultOf(trial)))
  const kinds = [...new Set(results)]
  const label = kinds.map((kind) =>
    kinds.length > 1 ? `${results.filter((each) => each === kind).length} ${kind}` : kind,
  )
  return [...(findings.length > 0 ? [`${passed}p/${findings.length - passed}f`] : []), label.join(', ')].join(' ')
}
