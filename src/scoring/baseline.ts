import { groupBy, mapGroups } from '../groups.js'
import type { Baseline } from '../store/baseline-schema.js'
import { type Entry, entriesOf } from '../store/entries.js'
import { type RatedTrial, type RunFile, trialsOf } from '../store/report-schema.js'
import { FORMAT_VERSION } from '../store/trial-schema.js'
import { byNaturalOrder } from '../text.js'
import { meansByEval } from './groups.js'
import { MEASURE_NAMES, MEASURES } from './measures.js'
import { agentTermsOf, hadInstructionsHidden, UNKNOWN } from './terms.js'

const MOST_UNSCORED = 0.1

/** Why a run can neither pass a gate nor become a baseline. */
export function whyUnfit(run: RunFile): string | undefined {
  const real = trialsOf(run).filter(({ layer }) => layer === 'real')
  if (real.length === 0) return 'it has only deterministic-proxy results, which say nothing about a real agent'
  // One agent's gaps must not hide among the scores of the others.
  for (const [agent, trials] of [['', real] as const, ...groupBy(real, (trial) => trial.agent)]) {
    const unscored = trials.filter(({ score }) => score === null).length
    if (unscored / trials.length <= MOST_UNSCORED) continue
    const whose = agent ? `the ${trials.length} trials of ${agent}` : `its ${trials.length} real trials`
    return `${unscored} of ${whose} have no score, which is more than ${MOST_UNSCORED * 100}%`
  }
  return undefined
}

/** The real agents of a run, in a fixed order, so that a new baseline makes a readable diff. */
export function baselineOf(run: RunFile): Baseline {
  const { git, judge, platform, arch, node, sandbox, generatedBy } = run.reproducibility
  const { overallQaWeight, tokenBaselineQaThreshold } = run.qaBench.weighting
  const entries = entriesOf(run)
    .filter(({ trial }) => trial.layer === 'real')
    .sort(({ trial: a }, { trial: b }) => byNaturalOrder(a.agent, b.agent) || byNaturalOrder(a.evalId, b.evalId))

  return {
    formatVersion: FORMAT_VERSION,
    kind: 'qa-bench-baseline',
    runId: run.runId,
    startedAt: run.startedAt,
    commit: git?.sha ?? null,
    judge,
    terms: {
      ...(platform === UNKNOWN ? {} : { OS: `${platform} ${arch}`, Node: node, harness: generatedBy }),
      sandbox: sandbox.kind,
      weighting: `QA weight ${overallQaWeight}, token standard from ${tokenBaselineQaThreshold}`,
    },
    evals: mapGroups(
      groupBy(entries, ({ trial }) => trial.evalId),
      (own) => ({
        fixtureHash: own[0].fixtureHash,
        promptHash: own[0].promptHash,
        hasRubric: own.some(({ trial }) => trial.judgement !== undefined),
        huntSeeds: huntSeedsIn(own),
      }),
    ),
    agents: mapGroups(
      groupBy(entries, ({ trial }) => trial.agent),
      describeAgent,
    ),
  }
}

function huntSeedsIn(entries: Entry[]): number[] | undefined {
  const seeds = new Set(entries.flatMap(({ trial: { hunt } }) => (hunt?.bugsOn.length ? hunt.seed : [])))
  return seeds.size > 0 ? [...seeds].sort((a, b) => a - b) : undefined
}

function describeAgent(entries: Entry<RatedTrial>[]): Baseline['agents'][string] {
  const trials = entries.map(({ trial }) => trial)
  const omitted = [...new Set(trials.flatMap(({ omittedChecks }) => omittedChecks))].sort()
  const hidden = [...new Set(trials.filter(hadInstructionsHidden).map(({ evalId }) => evalId))]
  const means = MEASURE_NAMES.map((name) => [name, meansByEval(trials, MEASURES[name].of)] as const)
  const byEval = [...meansByEval(trials)].map(([evalId, qa]) => {
    const known = means.filter(([, ofEvals]) => ofEvals.has(evalId))
    return [evalId, { qa, ...Object.fromEntries(known.map(([name, ofEvals]) => [name, ofEvals.get(evalId)])) }] as const
  })
  return {
    terms: Object.assign({}, ...entries.map(agentTermsOf), {
      'process checks left out': omitted.join(' ') || 'none',
      'evals with their instructions hidden': hidden.join(' ') || 'none',
    }),
    byEval: Object.fromEntries(byEval),
  }
}
