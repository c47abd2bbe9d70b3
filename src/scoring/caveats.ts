import { groupBy } from '../groups.js'
import type { Manifest } from '../store/manifest-schema.js'
import { type TrialRecord, titleOf } from '../store/trial-schema.js'
import { count, listSome } from '../text.js'
import { meansByEval } from './groups.js'
import { hadInstructionsHidden } from './terms.js'

/** What a reader must know before trusting the tables. */
export function caveatsOf(manifest: Manifest, trials: TrialRecord[]): string[] {
  return [
    ...ofTerms(manifest, trials),
    ...ofAccounting(trials),
    ...ofJudge(manifest, trials),
    ...ofHunts(manifest, trials),
    ...ofContext(trials),
  ].filter((caveat) => caveat !== false)
}

type Caveats = (string | false)[]

function agentsOf(trials: TrialRecord[]): string {
  return [...new Set(trials.map(({ agent }) => agent))].join(', ')
}

function some(trials: TrialRecord[], say: (trials: TrialRecord[], titles: string) => string): string | false {
  return trials.length > 0 && say(trials, listSome(trials.map(titleOf)))
}

function ofTerms({ evals, reproducibility: { sandbox, agents } }: Manifest, trials: TrialRecord[]): Caveats {
  const hasBudget = trials.some(({ evalId }) => evals[evalId]?.mode !== 'hunt')
  const unbounded = Object.keys(agents).filter((name) => hasBudget && agents[name]?.heldToIterationBudget === false)
  const warned = (warning: string): TrialRecord[] =>
    trials.filter(({ artifactWarnings }) => artifactWarnings.includes(warning))
  return [
    !sandbox.sealed && `Unsealed run: ${sandbox.reason}. Agents and their tests could have read the keys.`,
    some(warned('key-touched'), (_, titles) => `These transcripts mention a key's location: ${titles}.`),
    some(
      warned('secret-masked'),
      (_, titles) => `A secret was masked in the files of ${titles} before they were graded.`,
    ),
    ...[...groupBy(trials, ({ agent }) => agent)].map(([agent, own]) => neverStarted(agent, own)),
    ...Object.entries(agents).map(
      ([name, { changedMidRun }]) =>
        Boolean(changedMidRun) && `The version, executable or endpoint of ${name} changed when the run was resumed.`,
    ),
    ...[...groupBy(trials, ({ layer }) => layer).values()].map(unevenEvals),
    unbounded.length > 0 &&
      `Not held to the iteration budget, which they have no way to take: ${unbounded.join(', ')}.`,
    some(warned('iteration-limit'), (_, titles) => `Cut short by the iteration budget: ${titles}.`),
    some(
      trials.filter(({ omittedChecks }) => omittedChecks.length > 0),
      (unchecked) =>
        `Process checks were left out for ${agentsOf(unchecked)}, because no tool events came from ${agentsOf(unchecked.filter(({ telemetry }) => !telemetry?.eventCount))}.`,
    ),
  ]
}

function neverStarted(agent: string, trials: TrialRecord[]): string | false {
  const scored = trials.filter(({ score }) => score !== null)
  return (
    scored.length > 0 &&
    scored.every(({ exitCode, changedFiles }) => exitCode && changedFiles.length === 0) &&
    `${agent} failed in every trial without changing a file, so its set-up may be at fault. Try "qa-bench doctor", and see BENCHMARK_SANDBOX_READ.`
  )
}

function unevenEvals(trials: TrialRecord[]): string | false {
  const evalIds = [...meansByEval(trials).keys()]
  const gaps = [...groupBy(trials, ({ agent }) => agent)].flatMap(([agent, own]) => {
    const scored = meansByEval(own)
    const missing = evalIds.filter((evalId) => !scored.has(evalId))
    return missing.length > 0 ? `${agent} has none for ${listSome(missing, 3)}` : []
  })
  return (
    gaps.length > 0 &&
    `The agents were scored on different evals, so compare them by their paired differences, not their means: ${gaps.join('; ')}.`
  )
}

function ofAccounting(trials: TrialRecord[]): Caveats {
  const counted = trials.filter(({ layer, tokenUsage }) => layer === 'real' && tokenUsage.totalTokens)
  const roundsOf = (agent: string): number =>
    new Set(trials.filter((trial) => trial.agent === agent).map(({ repetition }) => repetition)).size
  return [
    new Set([...new Set(counted.map(({ agent }) => agent))].map(roundsOf)).size > 1 &&
      'The agents have different numbers of repetitions. Tok and Overall favour the one with more, whose further trials have no rival.',
    some(
      trials.filter(({ tokenUsage }) => tokenUsage.source === 'fallback'),
      (found) => `The tokens of ${agentsOf(found)} include a configured fallback figure, not a measured one.`,
    ),
    some(
      trials.filter(({ tokenUsage, score }) => tokenUsage.partial && score !== null),
      (_, titles) => `These trials may have used more tokens than were counted: ${titles}.`,
    ),
    some(
      trials.filter(({ tokenUsage }) => tokenUsage.warnings.includes('cache-priced-as-input')),
      (found) =>
        `The cost of ${agentsOf(found)} prices cache tokens as input, because they have no price of their own.`,
    ),
    some(
      trials.filter(({ tokenUsage }) => tokenUsage.warnings.includes('browser-cost-unknown')),
      (found) =>
        `The cost of ${agentsOf(found)} is unknown where its hosted browsers had no time or no BENCHMARK_BROWSER_PRICE_PER_HOUR.`,
    ),
  ]
}

function ofJudge({ runId }: Manifest, trials: TrialRecord[]): Caveats {
  const withStatus = (...statuses: string[]): TrialRecord[] =>
    trials.filter(({ judgement }) => statuses.includes(judgement?.status ?? ''))
  const evalsOf = (found: TrialRecord[]): string => listSome([...new Set(found.map(({ evalId }) => evalId))])
  const unjudged = withStatus('no-judge')
  return [
    some(
      unjudged.filter(({ score, hunt }) => score !== null && !hunt),
      (found) => `There was no judge, so these evals were scored by their other checks alone: ${evalsOf(found)}.`,
    ),
    some(
      trials.filter(({ failureTaxonomy }) => failureTaxonomy.includes('no-judge')),
      (found) => `Only a judge can score ${evalsOf(found)}. Set BENCHMARK_JUDGE_PROVIDER.`,
    ),
    some(
      withStatus('pending', 'failed'),
      ({ length }) =>
        `The judge gave no verdict for ${count(length, 'trial')}. Resume with BENCHMARK_RUN_ID=${runId} to ask again about just these; "qa-bench score ${runId}" asks about all.`,
    ),
    some(
      trials.filter(({ judgement }) => judgement?.status === 'judged' && judgement.cut.length > 0),
      (_, titles) => `The judge saw only a part of the evidence of ${titles}.`,
    ),
    some(
      trials.filter(
        ({ judgement }) => judgement?.status === 'judged' && judgement.criteria.some(({ quoteFound }) => !quoteFound),
      ),
      (_, titles) => `The judge quoted text that is not in the evidence of ${titles}. Read those verdicts.`,
    ),
  ]
}

function ofHunts({ runId, reproducibility }: Manifest, trials: TrialRecord[]): Caveats {
  const hunts = trials.filter(({ hunt, score }) => hunt && score !== null)
  const draws = groupBy(hunts, ({ evalId, layer, seed }) => [evalId, layer, seed].join())
  return [
    reproducibility.toolPolicy.webTools &&
      hunts.some(({ telemetry }) => telemetry) &&
      'Hunts ran with web access (BENCHMARK_PREVENT_CHEATING=0), so agents could look up known bugs. Do not compare them with hunts that had none.',
    some(
      [...draws.values()]
        .filter((own) => groupBy(own, ({ hunt }) => (hunt?.bugsOn.length ? String(hunt.seed) : [])).size > 1)
        .flat(),
      (found) =>
        `The runs drew different bugs in ${listSome([...new Set(found.map(({ evalId }) => evalId))])}. To give them the same, set BENCHMARK_HUNT_SEED.`,
    ),
    some(
      hunts.filter(({ judgement }) => judgement?.status === 'no-judge'),
      (_, titles) => `There was no judge, so findings without a reproduction are Unmatched in ${titles}.`,
    ),
    some(
      hunts.filter(
        ({ hunt }) =>
          hunt?.bugsOn.length === 0 &&
          hunt.reports.some(({ verdict, by }) => verdict === 'unmatched' && by === 'judge'),
      ),
      () =>
        `Some findings match no label, and earn nothing. Decide on them in review.json, then run "qa-bench promote ${runId}".`,
    ),
  ]
}

function ofContext(trials: TrialRecord[]): Caveats {
  return [
    some(
      trials.filter(hadInstructionsHidden),
      (found) =>
        `To compare context modes, no-context ran without the project's own AGENTS.md or its like in ${listSome([...new Set(found.map(({ evalId }) => evalId))])}.`,
    ),
  ]
}
