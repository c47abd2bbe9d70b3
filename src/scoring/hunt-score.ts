import type { GradedFinding, HuntCounts, HuntRecord } from '../store/hunt-schema.js'
import type { TrialRecord, VariantVerdict } from '../store/trial-schema.js'
import { count } from '../text.js'

export const HUNT_CHECK_ID = 'finds-bugs'

type Totals = Pick<HuntRecord, 'bugCount' | 'totalSeverity'>

export function countFindings(reports: readonly GradedFinding[], { bugCount }: Totals): HuntCounts {
  const amount = (wanted: GradedFinding['verdict']): number =>
    reports.filter(({ verdict }) => verdict === wanted).length
  const classes = {
    ...{ correct: amount('correct'), incorrect: amount('incorrect') },
    ...{ unmatched: amount('unmatched'), duplicates: amount('duplicate') },
  }
  const earned = reports.reduce((sum, { bug }) => sum + (bug?.severity ?? 0), 0)
  const severityScore = earned - classes.incorrect - classes.duplicates
  return { ...classes, ...derivedFrom(classes, bugCount), outsideArea: amount('outside'), severityScore }
}

export function derivedFrom(
  { correct, incorrect, unmatched, duplicates }: Pick<HuntCounts, 'correct' | 'incorrect' | 'unmatched' | 'duplicates'>,
  bugCount: number,
): Pick<HuntCounts, 'findings' | 'precision' | 'recall'> {
  return {
    findings: correct + incorrect + unmatched + duplicates,
    precision: correct + incorrect === 0 ? null : correct / (correct + incorrect),
    recall: correct / bugCount,
  }
}

export function scoreOfHunt(hunt: HuntRecord): { score: number; reason: string } {
  const { correct, incorrect, duplicates, unmatched, outsideArea, severityScore, totalSeverity, bugCount } = hunt
  const others = { incorrect, duplicate: duplicates, unmatched, 'outside the area': outsideArea }
  const parts = [
    `found ${correct} of ${count(bugCount, 'bug')}`,
    ...Object.entries(others).flatMap(([name, amount]) => (amount > 0 ? `${amount} ${name}` : [])),
    `severity score ${severityScore} of ${totalSeverity}`,
  ]
  return { score: Math.min(1, Math.max(0, severityScore / totalSeverity)), reason: parts.join(', ') }
}

/** A trial whose findings got new verdicts. It is still to be settled. */
export function withFindings(trial: TrialRecord, reports: GradedFinding[]): TrialRecord {
  if (!trial.hunt) return trial
  const hunt = { ...trial.hunt, ...countFindings(reports, trial.hunt), reports }
  const checks = trial.checks.map((check) =>
    check.id === HUNT_CHECK_ID
      ? { ...check, ...scoreOfHunt(hunt), variants: asVariants(check.variants ?? [], reports) }
      : check,
  )
  return { ...trial, hunt, checks }
}

/** The bugs that there were to find, each as caught or missed. */
export function asVariants(bugs: { id: string; title: string }[], reports: GradedFinding[]): VariantVerdict[] {
  return bugs.map(({ id, title }) => ({
    ...{ kind: 'bug', id, title },
    verdict: reports.some(({ bug }) => bug?.id === id) ? 'caught' : 'missed',
  }))
}
