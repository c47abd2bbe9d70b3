import { z } from 'zod'
import { CAPABILITIES, DIFFICULTIES, MODES } from '../catalog/vocabulary.js'
import { oneOf } from '../config/fields.js'
import type { InputError } from '../errors.js'
import { verdictOf } from '../scoring/score.js'
import { decimal, flag, list, orBlank, parseRow, share, text, whole, wrongCell } from './csv-cells.js'
import { conductIn, contextTermsIn, huntIn } from './csv-extras.js'
import { readCsvTable } from './csv-table.js'
import type { Entry } from './entries.js'
import type { Judgement, JudgeTerms } from './judgement-schema.js'
import { type Telemetry, UNKNOWN_USAGE } from './observation-schema.js'
import type { CsvColumn } from './scores-csv.js'
import { FORMAT_VERSION } from './trial-schema.js'

/** A spreadsheet saves a score as it shows it, often with two decimals. */
export const SCORE_ROUNDING = 0.005 + 1e-9

const hash = text.toLowerCase().describe('a hash')

const rowSchema = z.object({
  run_id: text,
  case_id: z
    .string()
    .toLowerCase()
    .regex(/^case-\d+$/)
    .describe('a name such as case-001'),
  eval_id: text,
  agent: text,
  repetition: whole.pipe(z.number().min(1)).describe('a whole number from 1'),
  layer: oneOf(['real', 'deterministic-proxy']),
  result: oneOf(['pass', 'partial', 'fail', 'blocked', 'unscored']),
  score: orBlank(share),
  judged_share: share,
  timed_out: flag,
  duration_ms: whole,
  input_tokens: orBlank(whole),
  cached_input_tokens: orBlank(whole),
  cache_creation_input_tokens: orBlank(whole),
  output_tokens: orBlank(whole),
  total_tokens: orBlank(whole),
  cost_usd: orBlank(decimal),
  usage: orBlank(oneOf(['measured', 'partial', 'fallback'])),
  failed_attempt_tokens: orBlank(whole),
  failed_attempt_cost_usd: orBlank(decimal),
  event_count: orBlank(whole),
  mode: oneOf(MODES),
  capability: oneOf(CAPABILITIES),
  difficulty: oneOf(DIFFICULTIES),
  failure_taxonomy: list,
  warnings: list,
  omitted_checks: list,
  reason: z.string().optional(),
  model: orBlank(text),
  effort: orBlank(text),
  version: orBlank(text),
  seed: whole,
  max_iterations: whole,
  timeout_seconds: orBlank(decimal),
  web_tools: flag,
  sandbox: oneOf(['bwrap', 'none']),
  judge_status: orBlank(oneOf(['pending', 'no-judge', 'not-needed', 'failed', 'judged'])),
  judge_provider: orBlank(hash),
  judge_model: orBlank(text),
  judge_prompt_hash: orBlank(hash),
  command_hash: orBlank(hash),
  fixture_hash: hash,
  prompt_hash: hash,
  trial_key: hash,
} satisfies Partial<Record<CsvColumn, z.ZodType>>)

export const SCORES_CSV_COLUMNS: string[] = Object.keys(rowSchema.shape).filter((column) => column !== 'reason')

type Row = z.infer<typeof rowSchema>

/** Reads a `scores.csv`, also one that a spreadsheet saved again. Its trials have scores and terms, but no evidence. */
export function readScoresCsv(file: string, table = readCsvTable(file, SCORES_CSV_COLUMNS)): Entry[] {
  const { delimiter, rows } = table
  return rows.map((row) => {
    const { cells } = row
    const wrong = (column: keyof Row, takes = rowSchema.shape[column].description): InputError =>
      wrongCell(file, row, column, takes)
    const parsed = parseRow(file, row, rowSchema)

    // Between commas, a comma in a number more likely groups thousands.
    const grouped = (['cost_usd', 'failed_attempt_cost_usd', 'timeout_seconds'] as const).find(
      (column) => delimiter === ',' && /^\$?[1-9]\d{0,2},\d{3}$/.test(cells[column] ?? ''),
    )
    if (grouped) throw wrong(grouped)
    if (!resultsFor(parsed.score).includes(parsed.result)) {
      throw wrong('result', `${[...new Set(resultsFor(parsed.score))].join(' or ')} for a score of "${cells.score}"`)
    }
    const { trial, agent, ...entry } = entryOf(parsed)
    const added = { hunt: huntIn(file, row), conduct: conductIn(file, row) }
    return { ...entry, agent: { ...agent, ...contextTermsIn(file, row) }, trial: { ...trial, ...added } }
  })
}

function resultsFor(score: number | null): string[] {
  return score === null
    ? ['blocked', 'unscored']
    : [verdictOf(score - SCORE_ROUNDING), verdictOf(score + SCORE_ROUNDING)]
}

const NO_TELEMETRY: Telemetry = {
  ...{ model: null, eventCount: 0, malformedJsonLines: 0, turns: null, toolCounts: null, commandCategories: null },
  ...{ firstTool: null, firstShellCommand: null, deniedPolicyCount: null },
  ...{ didWrite: null, didRunTests: null, didUseBrowser: null, didAskUser: null },
}

function entryOf(row: Row): Entry {
  const { layer, result, score, usage, mode, capability, difficulty, model, effort, version } = row
  const judge = row.judge_provider
    ? { provider: row.judge_provider, model: row.judge_model ?? '', promptHash: row.judge_prompt_hash ?? '' }
    : null
  const wasted = {
    ...UNKNOWN_USAGE,
    totalTokens: row.failed_attempt_tokens,
    estimatedCostUsd: row.failed_attempt_cost_usd,
  }
  return {
    runId: row.run_id,
    origin: row.trial_key,
    labels: {
      name: row.eval_id,
      mode,
      capability,
      difficulty,
      metricIds: [],
      gradedBy: row.judged_share === 1 ? 'judge' : 'rules',
    },
    agent: {
      ...{ layer, model, effort, version, commandHash: row.command_hash },
      ...{ credential: null, passedVariables: [], heldToIterationBudget: null },
    },
    fixtureHash: row.fixture_hash,
    promptHash: row.prompt_hash,
    judge,
    timeoutSeconds: row.timeout_seconds,
    webTools: row.web_tools,
    trial: {
      ...{ formatVersion: FORMAT_VERSION, caseId: row.case_id, evalId: row.eval_id, agent: row.agent, layer },
      ...{ repetition: row.repetition, seed: row.seed, maxIterations: row.max_iterations, sandbox: row.sandbox },
      ...{ result, score, reason: row.reason || undefined, timedOut: row.timed_out, durationMs: row.duration_ms },
      ...{ exitCode: null, finalAnswer: null, guards: [], changedFiles: [] },
      checks: score === null || row.timed_out ? [] : [{ id: 'score', score, reason: 'as in the CSV', weight: 1 }],
      judgement: judgementOf(row, judge),
      omittedChecks: row.omitted_checks,
      failureTaxonomy: row.failure_taxonomy,
      artifactWarnings: row.warnings,
      artifactChecks: {
        ...{ changedFileCount: 0, changedTestFiles: [], changedImplementationFiles: [] },
        ...{ changedMarkdownFiles: [], changedNoiseFiles: [], ranVerificationCommand: null },
      },
      telemetry: row.event_count === null ? null : { ...NO_TELEMETRY, eventCount: row.event_count },
      tokenUsage: {
        ...UNKNOWN_USAGE,
        inputTokens: row.input_tokens,
        cachedInputTokens: row.cached_input_tokens,
        cacheCreationInputTokens: row.cache_creation_input_tokens,
        outputTokens: row.output_tokens,
        totalTokens: row.total_tokens,
        estimatedCostUsd: row.cost_usd,
        source: usage === 'fallback' ? usage : usage === 'measured' || usage === 'partial' ? 'agent' : null,
        partial: usage === 'partial',
      },
      failedAttempts:
        (wasted.totalTokens ?? wasted.estimatedCostUsd) === null
          ? []
          : [
              {
                cause: 'interrupted',
                message: 'all failed attempts, as in the CSV',
                durationMs: 0,
                tokenUsage: wasted,
              },
            ],
    },
  }
}

/** Against a check of weight 1, the rubric's weight is the judge's share. */
function judgementOf(
  { judge_status: status, judged_share: weight }: Row,
  judge: JudgeTerms | null,
): Judgement | undefined {
  if (status === null) return undefined
  const rubric = { weight: status === 'judged' ? weight : 1, canLift: true }
  if (status === 'judged' && judge) {
    return {
      status,
      ...rubric,
      ...judge,
      criteria: [],
      metricScores: {},
      inputTokens: null,
      outputTokens: null,
      cut: [],
    }
  }
  if (status === 'not-needed') return { status, ...rubric, reason: 'as in the CSV' }
  return { status: status === 'no-judge' ? status : 'pending', ...rubric }
}
