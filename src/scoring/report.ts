import {
  CAPABILITY_DEFINITIONS,
  DIFFICULTY_DEFINITIONS,
  METRIC_DEFINITIONS,
  MODE_DEFINITIONS,
} from '../catalog/vocabulary.js'
import { groupBy, mapGroups } from '../groups.js'
import type { EvalLabels, Manifest } from '../store/manifest-schema.js'
import type { RatedTrial, Report } from '../store/report-schema.js'
import type { AgentSummary, Comparison, GroupSummary } from '../store/summary-schema.js'
import { FORMAT_VERSION, type TrialRecord } from '../store/trial-schema.js'
import { caveatsOf } from './caveats.js'
import { compareAgents, ranksOf } from './comparisons.js'
import { rateTrials, type Weighting } from './efficiency.js'
import { summariseHunts } from './hunt-summary.js'
import { compareModes } from './mode-comparisons.js'
import { combineScore, verdictOf } from './score.js'
import { capOfFaults } from './settle.js'
import { summariseAgent, summariseGroup } from './summary.js'

export function buildReport(manifest: Manifest, records: TrialRecord[], weighting: Weighting): Report {
  const { runId, startedAt, reproducibility, evals } = manifest
  const { overallQaWeight, tokenBaselineQaThreshold } = weighting
  const trials = rateTrials(records, weighting)
  const isHunt = ({ evalId }: TrialRecord): boolean => evals[evalId]?.mode === 'hunt'
  const [tasks, hunts] = [trials.filter((trial) => !isHunt(trial)), trials.filter(isHunt)]
  const comparisons = compareAgents(tasks)

  const breakdown = (
    label: (labels: EvalLabels) => string | string[],
    view: (trial: RatedTrial, group: string) => RatedTrial = (trial) => trial,
  ): Record<string, Record<string, GroupSummary>> =>
    mapGroups(
      groupBy(tasks, ({ evalId }) => (evals[evalId] ? label(evals[evalId]) : [])),
      (group, name) => mapGroups(byAgent(group.map((trial) => view(trial, name))), summariseGroup),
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
      warnings: caveatsOf(manifest, trials),
    },
    qaBench: {
      suite: { id: manifest.suite, evalCount: Object.keys(evals).length },
      evals,
      weighting: { overallQaWeight, tokenBaselineQaThreshold },
      definitions: {
        capabilities: CAPABILITY_DEFINITIONS,
        metrics: METRIC_DEFINITIONS,
        difficulties: DIFFICULTY_DEFINITIONS,
        modes: MODE_DEFINITIONS,
      },
      breakdowns: {
        byCapability: breakdown(({ capability }) => capability),
        byMetric: breakdown(({ metricIds }) => metricIds, seenThroughMetric),
        byDifficulty: breakdown(({ difficulty }) => difficulty),
        byMode: breakdown(({ mode }) => mode),
      },
    },
    summary: { byAgent: leaderboard(tasks, comparisons), huntsByAgent: leaderboard(hunts, compareAgents(hunts)) },
    hunts: summariseHunts(hunts),
    comparisons,
    modeComparisons: compareModes(tasks),
    gates: [],
    runsByEval: mapGroups(
      groupBy(trials, ({ evalId }) => evalId),
      (ofEval) => mapGroups(byAgent(ofEval), (own) => own.toSorted((a, b) => a.repetition - b.repetition)),
    ),
  }
}

function byAgent(trials: RatedTrial[]): Map<string, RatedTrial[]> {
  return groupBy(trials, ({ agent }) => agent)
}

function leaderboard(trials: RatedTrial[], comparisons: Comparison[]): Record<string, AgentSummary> {
  const ranks = ranksOf(trials, comparisons)
  return mapGroups(byAgent(trials), (own, agent) => summariseAgent(own, ranks.get(agent) ?? null))
}

/**
 * A metric is scored by the checks that name it and by the judge's score for it, under the trial's caps.
 * Where there is neither, it takes the trial's score.
 */
function seenThroughMetric(trial: RatedTrial, metric: string): RatedTrial {
  const { judgement } = trial
  const given = judgement?.status === 'judged' ? judgement.metricScores[metric] : undefined
  const judged =
    judgement?.status === 'judged' && given !== undefined ? Math.min(given, capOfFaults(judgement.criteria)) : undefined
  const checks = [
    ...trial.checks.filter((check) => check.metric === metric && !(check.isJudged && judged !== undefined)),
    ...(judgement && judged !== undefined ? [{ score: judged, weight: judgement.weight }] : []),
  ]
  if (trial.score === null || checks.length === 0) return trial
  const score = combineScore(checks, trial.guards)
  return { ...trial, score, result: verdictOf(score) }
}
