import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../errors.js'
import type { Weighting } from '../scoring/efficiency.js'
import { type Group, groupBy, mapGroups } from '../scoring/groups.js'
import { buildReport } from '../scoring/report.js'
import { onSameTerms } from '../scoring/same-terms.js'
import {
  agentTermsOf,
  describeJudge,
  differingTerms,
  hadInstructionsHidden,
  type Terms,
  UNKNOWN,
} from '../scoring/terms.js'
import type { Entry } from '../store/entries.js'
import type { Manifest } from '../store/manifest-schema.js'
import { SCORE_ROUNDING } from '../store/read-scores-csv.js'
import type { Report, RunFile } from '../store/report-schema.js'
import { FORMAT_VERSION, type TrialRecord, titleOf } from '../store/trial-schema.js'
import { byNaturalOrder, count, listSome } from '../text.js'
import { distinctShards, problemsOfShards } from './merge-shards.js'
import { caseId } from './plan.js'

export interface MergeInput {
  /** As the user gave it. */
  name: string
  entries: Entry[]
  /** Absent for a CSV. */
  run?: RunFile
}

type Sourced = Entry & { input: MergeInput }
type Warn = (message: string) => void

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

function agreed<Value>(values: Value[]): Value | undefined {
  return values.every((value) => isDeepStrictEqual(value, values[0])) ? values[0] : undefined
}

function namesOf(entries: Sourced[]): string {
  return listSome([...new Set(entries.map(({ input }) => input.name))])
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

function warnOfUnevenTerms(entries: Sourced[], trials: TrialRecord[], runs: RunFile[], warn: Warn): void {
  const uneven = <Item>(
    items: Item[],
    termOf: (item: Item) => string | string[],
    say: (values: string) => string,
  ): void => {
    const values = [...groupBy(items, termOf).keys()]
    if (values.length > 1) warn(say(listSome(values)))
  }
  const launched = entries.filter(({ trial }) => trial.telemetry)
  for (const ofOneKind of groupBy(launched, ({ labels }) => String(labels.mode === 'hunt')).values()) {
    uneven(
      ofOneKind,
      ({ timeoutSeconds }) => (timeoutSeconds === null ? [] : `${timeoutSeconds} s`),
      (values) => `The agents had different time limits: ${values}.`,
    )
  }
  uneven(
    launched,
    ({ webTools }) => String(webTools),
    () => 'Some agents had web access, and some had none.',
  )
  uneven(
    runs,
    ({ reproducibility: { platform, arch } }) => `${platform} ${arch}`,
    (values) => `The runs were on different systems: ${values}.`,
  )
  uneven(
    runs,
    ({ reproducibility }) => reproducibility.generatedBy,
    (values) => `The runs were made by ${values}.`,
  )
  uneven(
    runs,
    ({ qaBench }) => JSON.stringify(qaBench.weighting),
    () => 'The runs weighed tokens differently, so Tok and Overall follow the present settings.',
  )

  // A path differs from machine to machine, so this alone does not make another agent.
  for (const [name, own] of groupBy(launched, ({ trial }) => trial.agent)) {
    uneven(
      own,
      ({ agent }) => agent.launchHash ?? [],
      () => `${name} had different executable paths or endpoints in ${namesOf(own)}.`,
    )
  }

  const graded = trials.filter(({ telemetry, checks }) => telemetry && checks.length > 0)
  const rounds = [...groupBy(graded, ({ layer, evalId }) => `${layer}/${evalId}`).values()]
  const evalsWithUneven = (termOf: (trial: TrialRecord) => string): string =>
    listSome(rounds.filter((own) => groupBy(own, termOf).size > 1).map(([{ evalId }]) => evalId))
  const budgets = evalsWithUneven(({ maxIterations }) => String(maxIterations))
  if (budgets) warn(`The agents had different iteration budgets on ${budgets}.`)
  const checks = evalsWithUneven(({ omittedChecks }) => omittedChecks.toSorted().join())
  if (checks && entries.some(({ input }) => !input.run)) {
    warn(
      `Process checks count for only some agents on ${checks}, and a CSV cannot be scored again without them. Merge the run folders to even that out.`,
    )
  }
}

/** What the runs do not agree on is left unknown. */
function manifestOf(entries: Sourced[], trials: TrialRecord[], runs: RunFile[]): Manifest {
  const terms = runs.map(({ reproducibility }) => reproducibility)
  const listed = (field: 'generatedBy' | 'node' | 'vitest' | 'platform' | 'arch'): string =>
    [...new Set(terms.map((each) => each[field]))].join(', ') || UNKNOWN
  const byEval = groupBy(entries, ({ trial }) => trial.evalId)
  const fullest = (own: Group<Sourced>): Sourced => own.find(({ input }) => input.run) ?? own[0]
  const unsealed = entries.filter(({ trial }) => trial.sandbox === 'none')
  const hasCsv = entries.some(({ input }) => !input.run)
  const settings = Object.entries(terms[0]?.settings ?? {}).filter(
    ([name]) => agreed(terms.map((each) => each.settings[name])) !== undefined,
  )

  return {
    formatVersion: FORMAT_VERSION,
    // A caveat may name a command, which is for the runs that were merged.
    runId: '<run id>',
    startedAt: runs.map(({ startedAt }) => startedAt).sort()[0] ?? new Date().toISOString(),
    suite: agreed(runs.map(({ qaBench }) => qaBench.suite.id)) ?? 'custom',
    // A metric is scored by single checks, which a CSV does not have.
    evals: mapGroups(byEval, (own) => ({ ...fullest(own).labels, ...(hasCsv ? { metricIds: [] } : {}) })),
    trials,
    reproducibility: {
      ...{ generatedBy: listed('generatedBy'), node: listed('node'), vitest: listed('vitest') },
      ...{ platform: listed('platform'), arch: listed('arch') },
      git: agreed(terms.map(({ git }) => git)) ?? null,
      sandbox:
        unsealed.length > 0
          ? { kind: 'none', sealed: false, reason: `there was no sandbox in ${namesOf(unsealed)}` }
          : { kind: 'bwrap', sealed: true },
      toolPolicy: {
        hiddenHostTools: agreed(terms.map(({ toolPolicy }) => toolPolicy.hiddenHostTools)) ?? [],
        agentNetwork: 'host',
        webTools: entries.some(({ webTools }) => webTools),
      },
      judge: (entries.find(({ trial }) => trial.judgement) ?? entries[0])?.judge ?? null,
      settings: {
        ...Object.fromEntries(settings),
        timeoutSeconds: agreed(
          entries.flatMap(({ timeoutSeconds, labels }) => (labels.mode === 'hunt' ? [] : [timeoutSeconds])),
        ),
      },
      agents: mapGroups(
        groupBy(entries, ({ trial }) => trial.agent),
        (own) => own.find(({ agent }) => agent.changedMidRun)?.agent ?? fullest(own).agent,
      ),
      fixtureHashes: mapGroups(byEval, ([{ fixtureHash }]) => fixtureHash),
      shards: distinctShards(terms.flatMap(({ shards = [] }) => shards)),
      inputHashes: Object.assign({}, ...terms.map(({ inputHashes }) => inputHashes)),
      promptHashes: mapGroups(byEval, ([{ promptHash }]) => promptHash),
    },
  }
}
