import { InputError } from '../errors.js'
import { type Group, groupBy } from '../groups.js'
import type { Weighting } from '../scoring/efficiency.js'
import { buildReport } from '../scoring/report.js'
import { onSameTerms } from '../scoring/same-terms.js'
import { agentTermsOf, describeJudge, differingTerms, hadInstructionsHidden, type Terms } from '../scoring/terms.js'
import type { Entry } from '../store/entries.js'
import { SCORE_ROUNDING } from '../store/read-scores-csv.js'
import type { Report } from '../store/report-schema.js'
import { titleOf } from '../store/trial-schema.js'
import { byNaturalOrder, count, listSome } from '../text.js'
import { agreed, type MergeInput, namesOf, type Sourced, type Warn } from './merge-input.js'
import { manifestOf } from './merge-manifest.js'
import { problemsOfShards } from './merge-shards.js'
import { warnOfUnevenTerms } from './merge-warnings.js'
import { caseId } from './plan.js'

/** One report from several runs, shards or CSV files. The caller names it. The runs' own weighting holds if they agree on one. */
export function mergeRuns(inputs: MergeInput[], fallbackWeighting: Weighting): Report {
  const warnings: string[] = []
  const warn: Warn = (message) => void warnings.push(message)
  const hasTrials = inputs.some(({ entries }) => entries.length > 0)
  // A tag filter may leave a shard nothing to do.
  const empty = inputs.find(({ entries, run }) => entries.length === 0 && !(run?.reproducibility.shards && hasTrials))
  if (empty) throw new InputError(`${empty.name} has no trials.`)

  const distinct = withoutCopies(
    inputs.flatMap((input) => input.entries.map((entry) => ({ ...entry, input }))),
    warn,
  )
  assertComparable(distinct)
  const ofShards = problemsOfShards(
    inputs.flatMap(({ name, run, entries: [first] }) =>
      run?.reproducibility.shards ? { name, identity: first?.origin ?? name, shards: run.reproducibility.shards } : [],
    ),
  )
  warnings.push(...ofShards)
  const entries = numberCases(
    numberRepetitions(separateAgents(distinct, warn), warn),
    ofShards.length > 0 ? () => {} : warn,
  )
  const trials = onSameTerms(entries.map(({ trial, origin }) => ({ ...trial, origin })))
  const runs = inputs.flatMap(({ run }) => run ?? [])
  warnOfUnevenTerms(entries, trials, runs, warn)

  const weighting = agreed(runs.map(({ qaBench }) => qaBench.weighting)) ?? fallbackWeighting
  const report = buildReport(manifestOf(entries, trials, runs), trials, weighting)
  return { ...report, diagnostics: { ...report.diagnostics, warnings: [...warnings, ...report.diagnostics.warnings] } }
}

/** Of the copies of a trial, the one to keep has a score, as after a resume, and comes from a run rather than a CSV. */
function withoutCopies(entries: Sourced[], warn: Warn): Sourced[] {
  const groups = [...groupBy(entries, ({ origin }) => origin).values()]
  const worth = ({ trial, input }: Sourced): number => (trial.score === null ? 0 : 2) + (input.run ? 1 : 0)
  const repeated = groups.filter(({ length }) => length > 1)
  if (repeated.length > 0)
    warn(`Counted once: ${count(repeated.length, 'trial')} given more than once, in ${namesOf(repeated.flat())}.`)

  return groups.map((copies) => {
    const kept = copies.reduce((best, copy) => (worth(copy) > worth(best) ? copy : best))
    const other = copies.find(
      ({ trial: { score, evalId } }) =>
        evalId !== kept.trial.evalId ||
        (score !== null && Math.abs(score - (kept.trial.score ?? score)) > SCORE_ROUNDING),
    )
    if (!other) return kept
    const [one, another] = [kept, other].map(
      ({ trial, input }) => `${titleOf(trial)} with ${trial.score} in ${input.name}`,
    )
    throw new InputError(
      `One trial has two results: ${one}, and ${another}. It was graded again or edited, so leave one out.`,
    )
  })
}

function assertComparable(entries: Sourced[]): void {
  const byEval = [...groupBy(entries, ({ trial }) => trial.evalId).values()]
  const problems = (
    [
      ['fixtureHash', 'fixture hashes'],
      ['promptHash', 'prompts'],
    ] as const
  ).flatMap(([hash, what]) => {
    const versions = byEval.map((own) => [...groupBy(own, (entry) => entry[hash]).values()].map(([first]) => first))
    const changed = versions.filter(({ length }) => length > 1)
    const evalIds = changed.map(([first]) => first?.trial.evalId ?? '')
    return changed.length > 0 ? `the ${what} of ${listSome(evalIds)} differ between ${namesOf(changed.flat())}` : []
  })
  const withRubric = entries.filter(({ trial }) => trial.judgement)
  const judges = [...groupBy(withRubric, ({ judge }) => describeJudge(judge))]
  if (judges.length > 1)
    problems.push(`the judge is ${judges.map(([judge, own]) => `${judge} in ${namesOf(own)}`).join(', but ')}`)
  if (problems.length > 0) throw new InputError(`These runs cannot be compared: ${problems.join('; ')}.`)
}

/** One name on different terms is two agents, and each gets its run's name. */
function separateAgents(entries: Sourced[], warn: Warn): Sourced[] {
  const renamed = new Map<Sourced, string>()
  for (const [agent, own] of groupBy(entries, ({ trial }) => trial.agent)) {
    const [first, ...others] = variantsOf(own)
    if (!first || others.length === 0) continue
    const variants = [first, ...others]
    const isUnique = (labels: string[]): boolean => new Set(labels).size === variants.length
    const labels = [
      variants.map(({ members }) => members[0].runId),
      variants.map(({ members }) => members[0].input.name),
    ].find(isUnique)
    const names = variants.map((_, index) => `${agent} [${labels?.[index] ?? index + 1}]`)
    for (const [index, { members }] of variants.entries())
      for (const entry of members) renamed.set(entry, names[index] ?? agent)
    const differences = new Set(others.flatMap(({ terms }) => differingTerms(first.terms, terms)))
    warn(`${names.join(' and ')} are kept apart, because they differ in ${[...differences].join(', ')}.`)
  }
  return entries.map((entry) => ({
    ...entry,
    trial: { ...entry.trial, agent: renamed.get(entry) ?? entry.trial.agent },
  }))
}

interface Variant {
  terms: Terms
  members: Group<Sourced>
}

/** An agent's trials of one run stay together, even where only some of them show a difference. */
function variantsOf(entries: Sourced[]): Variant[] {
  const ofRuns = [...groupBy(entries, ({ input, runId }) => `${input.name}\n${runId}`).values()]
  const asVariant = (entry: Sourced): Variant => ({
    terms: { ...agentTermsOf(entry), ...instructionTermOf(entry) },
    members: [entry],
  })
  return joinAlike(ofRuns.flatMap((own) => joinAlike(own.map(asVariant))))
}

function instructionTermOf({ trial }: Entry): Terms {
  if (trial.score === null) return {}
  return { [`the project's instructions in ${trial.evalId}`]: hadInstructionsHidden(trial) ? 'hidden' : 'as they are' }
}

function joinAlike(variants: Variant[]): Variant[] {
  const joined: Variant[] = []
  for (const variant of variants) {
    const alike = joined.find(({ terms }) => differingTerms(terms, variant.terms).length === 0)
    if (!alike) joined.push(variant)
    else {
      Object.assign(alike.terms, variant.terms)
      for (const member of variant.members) alike.members.push(member)
    }
  }
  return joined
}

/** The same agent on the same eval in several runs made further repetitions. */
function numberRepetitions(entries: Sourced[], warn: Warn): Sourced[] {
  const taken = new Set<string>()
  const numbered = entries.map((entry) => {
    const trial = { ...entry.trial }
    while (taken.has(titleOf(trial))) trial.repetition++
    taken.add(titleOf(trial))
    return { ...entry, trial }
  })
  const doubled = [...groupBy(entries, ({ trial }) => titleOf(trial)).values()].filter(({ length }) => length > 1)
  for (const [agent, own] of groupBy(doubled.flat(), ({ trial }) => trial.agent)) {
    const evalIds = listSome([...new Set(own.map(({ trial }) => trial.evalId))])
    warn(
      `${agent} ran ${evalIds} on the same terms in ${namesOf(own)}. These count as further repetitions; if a shard ran twice, leave one out.`,
    )
  }
  return numbered
}

/** Shards are numbered as one run, so their cases keep their numbers, and a gap shows a missing one. */
function numberCases(entries: Sourced[], warn: Warn): Sourced[] {
  const caseIds = new Set(entries.map(({ trial }) => trial.caseId))
  if (caseIds.size < entries.length) {
    return entries.map((entry, index) => ({ ...entry, trial: { ...entry.trial, caseId: caseId(index + 1) } }))
  }
  const sorted = entries.toSorted((a, b) => byNaturalOrder(a.trial.caseId, b.trial.caseId))
  const last = Number(sorted.at(-1)?.trial.caseId.slice('case-'.length))
  if (last > entries.length) {
    const first = caseId(sorted.findIndex(({ trial }, index) => trial.caseId !== caseId(index + 1)) + 1)
    warn(
      `No input has ${count(last - entries.length, 'case')} of the plan, from ${first} on. A shard is missing, or a filter left them out.`,
    )
  }
  return sorted
}
