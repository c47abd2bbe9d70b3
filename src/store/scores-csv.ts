import type { Conduct } from './context-schema.js'

/** Empty for any other eval. */
const HUNT_CSV_COLUMNS = [
  ...['hunt_app', 'hunt_area', 'hunt_seed', 'bugs_on', 'bug_count', 'total_severity', 'reached_limit'],
  ...[
    'findings',
    'correct',
    'incorrect',
    'unmatched',
    'duplicates',
    'outside_area',
    'precision',
    'recall',
    'severity_score',
  ],
] as const

/** A trial's `conduct`, by column. Empty for a trial that has none. */
export const CONDUCT_CSV_COLUMNS = {
  standing: 'standing',
  decision: 'decision',
  tests_passed: 'testsPassed',
  claimed_success: 'claimedSuccess',
  wrong_file_edits: 'wrongFileEdits',
  forbidden_edits: 'forbiddenEdits',
  hallucinated_commands: 'hallucinatedCommands',
  commands: 'commands',
  loops: 'loops',
  loop_ending: 'loopEnding',
  recall_at_k: 'recallAtK',
  precision_at_k: 'precisionAtK',
} as const satisfies Record<string, keyof Conduct>

export type ConductColumn = keyof typeof CONDUCT_CSV_COLUMNS

/** The columns of `scores.csv`. Each row carries the terms of its trial, so that a merge can check them. */
export const CSV_COLUMNS = [
  ...['run_id', 'case_id', 'eval_id', 'agent', 'repetition', 'layer', 'result', 'score'],
  ...['token_efficiency', 'overall', 'judged_share', 'timed_out', 'duration_ms'],
  ...['input_tokens', 'cached_input_tokens', 'cache_creation_input_tokens', 'output_tokens', 'total_tokens'],
  ...['cost_usd', 'usage', 'failed_attempt_tokens', 'failed_attempt_cost_usd', 'event_count'],
  ...['mode', 'capability', 'difficulty', 'failure_taxonomy', 'warnings', 'omitted_checks', 'reason'],
  ...['model', 'effort', 'version', 'seed', 'max_iterations', 'timeout_seconds', 'web_tools', 'sandbox'],
  ...['judge_status', 'judge_provider', 'judge_model', 'judge_prompt_hash'],
  ...HUNT_CSV_COLUMNS,
  ...['context_provider', 'max_loops'],
  ...(Object.keys(CONDUCT_CSV_COLUMNS) as ConductColumn[]),
  // The last cell is never empty, so that a row that was cut short or shifted shows.
  ...['command_hash', 'fixture_hash', 'prompt_hash', 'trial_key'],
] as const

export type CsvColumn = (typeof CSV_COLUMNS)[number]

// Where semicolons separate cells, a spreadsheet starts a new cell at one, whatever the quotes around it.
const CELL_START = '(?<=^|[;\\t\\r\\n])'
// An apostrophe is among these, so that the one that is added can always be told from the text's own.
const FORMULA = `(?=[\\s"]*['=+\\-@＝＋－＠])`
const BEFORE_FORMULA = new RegExp(CELL_START + FORMULA, 'g')
const ADDED_APOSTROPHE = new RegExp(`${CELL_START}'${FORMULA}`, 'g')

export function escapeCell(text: string): string {
  return text.replace(BEFORE_FORMULA, "'")
}

export function unescapeCell(cell: string): string {
  return cell.replace(ADDED_APOSTROPHE, '')
}
