import { groupBy } from '../groups.js'
import type { GradedFinding } from '../store/hunt-schema.js'
import type { Label, Labels } from '../store/labels.js'
import type { Verdict } from './replay.js'

/** What the judge said of one finding. `sameAs` is the place of another among those that it was asked about. */
export interface Assessment {
  reason: string
  sameAs?: number
  label?: Label
}

/**
 * Turns the judge's word into one class for each finding, whatever it said: a label is used once, a bug that a replay
 * earned is taken, and chains and circles of duplicates become one group, led by its earliest finding.
 * `outside` are the leaders that match another area's label.
 */
export function classify(
  reports: GradedFinding[],
  assessments: Assessment[],
  labels: Labels,
  outside: ReadonlySet<GradedFinding> = new Set(),
): GradedFinding[] {
  const open = reports.filter(({ by }) => by === 'judge')
  const usedBy = new Map<Label, string>()
  for (const { id, bug, by } of reports) {
    const label = by === 'replay' && labels.bugs.find((each) => each.id === bug?.id)
    if (label) usedBy.set(label, id)
  }

  const verdicts = new Map<GradedFinding, Verdict>()
  for (const members of groupsOf(assessments)) {
    const [leader, ...repeats] = members.flatMap((index) => open[index] ?? [])
    if (!leader) continue
    const said = members.flatMap((index) => assessments[index] ?? [])
    const { label, reason = '' } = said.find((each) => each.label) ?? said[0] ?? {}
    const original = label && usedBy.get(label)
    const repeat: Verdict = { verdict: 'duplicate', reason: `it reports the same failure as ${original ?? leader.id}` }
    const aside: Verdict | undefined = outside.has(leader)
      ? { verdict: 'outside', reason: 'it matches a label of another area' }
      : undefined
    verdicts.set(leader, aside ?? (original ? repeat : verdictOn(label, reason, labels)))
    for (const finding of repeats) verdicts.set(finding, aside ?? repeat)
    if (label && !original) usedBy.set(label, leader.id)
  }
  return reports.map((finding) =>
    verdicts.has(finding) ? { ...finding, bug: undefined, ...verdicts.get(finding) } : finding,
  )
}

function verdictOn(label: Label | undefined, reason: string, { bugs, invalid }: Labels): Verdict {
  const bug = bugs.find((each) => each === label)
  if (bug) return { verdict: 'correct', reason, bug: { id: bug.id, title: bug.name, severity: bug.severity } }
  const rejected = invalid.find((each) => each === label)
  if (rejected)
    return { verdict: 'incorrect', reason: `it matches the rejected claim "${rejected.name}": ${rejected.reason}` }
  return { verdict: 'unmatched', reason }
}

/** Findings that the judge matched to different labels are different findings, even if it also called them the same. */
function groupsOf(assessments: Assessment[]): number[][] {
  const groupOf = assessments.map((_, index) => index)
  const labelOf = (group: number | undefined): Label | undefined =>
    assessments.find(({ label }, index) => label && groupOf[index] === group)?.label
  for (const [index, { sameAs = index }] of assessments.entries()) {
    const [own = index, other = index] = [groupOf[index], groupOf[sameAs]]
    if (labelOf(own) && labelOf(other) && labelOf(own) !== labelOf(other)) continue
    for (const [member, group] of groupOf.entries()) if (group === own) groupOf[member] = other
  }
  return [...groupBy([...groupOf.keys()], (index) => String(groupOf[index])).values()]
}
