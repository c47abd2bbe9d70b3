import { CAPABILITY_DEFINITIONS, METRIC_DEFINITIONS } from '../catalog/vocabulary.js'
import type { EvalLabels, Manifest } from '../store/manifest-schema.js'
import type { AgentSummary, Report } from '../store/report-schema.js'
import { FORMAT_VERSION, type TrialRecord, titleOf } from '../store/trial-schema.js'
import { listSome } from '../text.js'
import { combineScore, verdictOf } from './score.js'
import { compareAgents, groupBy, mapGroups, meansByEval, summarise } from './summary.js'

export function buildReport(manifest: Manifest, trials: TrialRecord[]): Report {
  const { runId, startedAt, reproducibility, evals } = manifest
  const isHunt = ({ evalId }: TrialRecord): boolean => evals[evalId]?.mode === 'hunt'
  const tasks = trials.filter((trial) => !isHunt(trial))
  const groupsOf = (label: (labels: EvalLabels) => string | string[]): Map<string, TrialRecord[]> =>
    groupBy(tasks, ({ evalId }) => (evals[evalId] ? label(evals[evalId]) : []))
  const byMetric = [...groupsOf(({ metricIds }) => metricIds)].map(
    ([metric, group]) => [metric, byAgent(group.map((trial) => seenThrough(metric, trial)))] as const,
  )

  return {
    formatVersion: FORMAT_VERSION,
    runId,
    startedAt,
    generatedAt: new Date().toISOString(),
    reproducibility,
    diagnostics: {
      failureTaxonomy: mapGroups(
        groupBy(trials, ({ failureTaxonomy }) => failureTaxonomy),
        ({ length }) => length,
      ),
      warnings: caveats(manifest, trials),
    },
    qaBench: {
      suite: { id: manifest.suite, evalCount: Object.keys(evals).length },
      evals,
      definitions: { capabilities: CAPABILITY_DEFINITIONS, metrics: METRIC_DEFINITIONS },
      breakdowns: {
        byCapability: mapGroups(
          groupsOf(({ capability }) => capability),
          byAgent,
        ),
        byMetric: Object.fromEntries(byMetric),
        byDifficulty: mapGroups(
          groupsOf(({ difficulty }) => difficulty),
          byAgent,
        ),
        byMode: mapGroups(
          groupsOf(({ mode }) => mode),
          byAgent,
        ),
      },
    },
    summary: { byAgent: byAgent(tasks), huntsByAgent: byAgent(trials.filter(isHunt)) },
    comparisons: compareAgents(tasks),
    runsByEval: mapGroups(
      groupBy(trials, ({ evalId }) => evalId),
      (ofEval) =>
        mapGroups(
          groupBy(ofEval, ({ agent }) => agent),
          (own) => own.toSorted((a, b) => a.repetition - b.repetition),
        ),
    ),
  }
}

function byAgent(trials: TrialRecord[]): Record<string, AgentSummary> {
  return mapGroups(
    groupBy(trials, ({ agent }) => agent),
    summarise,
  )
}

/** A metric is scored by the checks that name it, under the same caps. Where none does, it takes the trial's score. */
function seenThrough(metric: string, trial: TrialRecord): TrialRecord {
  const checks = trial.checks.filter((check) => check.metric === metric)
  if (checks.length === 0) return trial
  const score = combineScore(checks, trial.guards)
  return { ...trial, score, result: verdictOf(score) }
}

function caveats({ reproducibility: { sandbox, agents } }: Manifest, trials: TrialRecord[]): string[] {
  const unbounded = Object.keys(agents).filter((name) => agents[name]?.heldToIterationBudget === false)
  const titlesWhere = (test: (trial: TrialRecord) => boolean): string[] => trials.filter(test).map(titleOf)
  const snooping = titlesWhere(({ artifactWarnings }) => artifactWarnings.includes('key-touched'))
  const cutShort = titlesWhere(({ artifactWarnings }) => artifactWarnings.includes('iteration-limit'))
  const agentsWhere = (test: (trial: TrialRecord) => boolean): string =>
    [...new Set(trials.filter(test).map(({ agent }) => agent))].join(', ')
  const unchecked = agentsWhere(({ omittedChecks }) => omittedChecks.length > 0)
  const silent = agentsWhere(({ omittedChecks, telemetry }) => omittedChecks.length > 0 && !telemetry?.eventCount)
  const standIns = agentsWhere(({ tokenUsage }) => tokenUsage.source === 'fallback')
  const cachePriced = agentsWhere(({ tokenUsage }) => tokenUsage.warnings.includes('cache-priced-as-input'))
  const scoredOn = [...groupBy(trials, ({ agent }) => agent).values()].map((own) =>
    [...meansByEval(own).keys()].sort().join(),
  )
  return [
    !sandbox.sealed && `Unsealed run: ${sandbox.reason}. Agents and their tests could have read the keys.`,
    snooping.length > 0 && `These transcripts mention a key's location: ${listSome(snooping)}.`,
    new Set(scoredOn).size > 1 && 'The agents have scores for different evals, so their means are not comparable.',
    unbounded.length > 0 &&
      `Not held to the iteration budget, which they have no way to take: ${unbounded.join(', ')}.`,
    cutShort.length > 0 && `Cut short by the iteration budget: ${listSome(cutShort)}.`,
    unchecked !== '' && `Process checks were left out for ${unchecked}, because no tool events came from ${silent}.`,
    standIns !== '' && `The tokens of ${standIns} include a configured fallback figure, not a measured one.`,
    cachePriced !== '' &&
      `The cost of ${cachePriced} prices cache tokens as input, because they have no price of their own.`,
  ].filter((caveat) => caveat !== false)
}
