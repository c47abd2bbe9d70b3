import { stringify } from 'csv-stringify/sync'
import { judgedShareOf } from '../src/scoring/summary.js'
import { type Entry, entriesOf } from '../src/store/entries.js'
import type { RatedTrial, RunFile } from '../src/store/report-schema.js'
import {
  CONDUCT_CSV_COLUMNS,
  type ConductColumn,
  CSV_COLUMNS,
  type CsvColumn,
  escapeCell,
} from '../src/store/scores-csv.js'
import { oneLine } from '../src/text.js'
import { lossesOf } from './format.js'

/** One row per trial. An empty cell is unknown. */
export function renderCsv(report: RunFile): string {
  return stringify(entriesOf(report).map(rowOf), {
    header: true,
    columns: CSV_COLUMNS,
    // Spreadsheets translate TRUE and FALSE.
    cast: { string: escapeCell, boolean: (value) => (value ? '1' : '0') },
    quoted_match: /[;\t\r\n]/,
  })
}

type Cell = string | number | boolean | null | undefined

function rowOf(entry: Entry<RatedTrial>): Record<CsvColumn, Cell> {
  const { trial, labels, agent, judge } = entry
  const hunt = trial.score === null ? undefined : trial.hunt
  const usage = trial.tokenUsage
  const whole = (amount: number | null): number | null => amount && Math.round(amount)
  const ofFailedAttempts = (field: 'totalTokens' | 'estimatedCostUsd'): number | null => {
    const known = trial.failedAttempts.flatMap(({ tokenUsage }) => tokenUsage[field] ?? [])
    return known.length > 0 ? known.reduce((sum, amount) => sum + amount) : null
  }
  const conduct = Object.entries(CONDUCT_CSV_COLUMNS).map(([column, field]) => [column, trial.conduct?.[field]])
  const measured = usage.partial ? 'partial' : usage.source && 'measured'
  return {
    run_id: entry.runId,
    case_id: trial.caseId,
    eval_id: trial.evalId,
    agent: trial.agent,
    repetition: trial.repetition,
    layer: trial.layer,
    result: trial.result,
    score: trial.score,
    token_efficiency: trial.tokenEfficiency,
    overall: trial.overall,
    judged_share: judgedShareOf(trial),
    timed_out: trial.timedOut,
    duration_ms: whole(trial.durationMs),
    input_tokens: whole(usage.inputTokens),
    cached_input_tokens: whole(usage.cachedInputTokens),
    cache_creation_input_tokens: whole(usage.cacheCreationInputTokens),
    output_tokens: whole(usage.outputTokens),
    total_tokens: whole(usage.totalTokens),
    cost_usd: usage.estimatedCostUsd,
    usage: usage.source === 'fallback' ? 'fallback' : measured,
    failed_attempt_tokens: whole(ofFailedAttempts('totalTokens')),
    failed_attempt_cost_usd: ofFailedAttempts('estimatedCostUsd'),
    event_count: trial.telemetry?.eventCount,
    mode: labels.mode,
    capability: labels.capability,
    difficulty: labels.difficulty,
    failure_taxonomy: trial.failureTaxonomy.join('|'),
    warnings: trial.artifactWarnings.join('|'),
    omitted_checks: trial.omittedChecks.join('|'),
    reason: oneLine(lossesOf(trial).join('. '), 300),
    model: agent.model,
    effort: agent.effort,
    version: agent.version,
    seed: trial.seed,
    max_iterations: trial.maxIterations,
    timeout_seconds: entry.timeoutSeconds,
    web_tools: entry.webTools,
    sandbox: trial.sandbox,
    judge_status: trial.judgement?.status,
    judge_provider: judge?.provider,
    judge_model: judge?.model,
    judge_prompt_hash: judge?.promptHash,
    command_hash: agent.commandHash,
    fixture_hash: entry.fixtureHash,
    prompt_hash: entry.promptHash,
    trial_key: entry.origin,
    ...{ hunt_app: hunt?.app, hunt_area: hunt?.area, hunt_seed: hunt?.seed, bugs_on: hunt?.bugsOn.join('|') },
    ...{ bug_count: hunt?.bugCount, total_severity: hunt?.totalSeverity, reached_limit: hunt?.reachedLimit },
    ...{ findings: hunt?.findings, correct: hunt?.correct, incorrect: hunt?.incorrect, unmatched: hunt?.unmatched },
    ...{ duplicates: hunt?.duplicates, outside_area: hunt?.outsideArea },
    ...{ precision: hunt?.precision, recall: hunt?.recall, severity_score: hunt?.severityScore },
    ...{ context_provider: agent.contextProvider, max_loops: agent.maxLoops },
    ...(Object.fromEntries(conduct) as Record<ConductColumn, Cell>),
  }
}
