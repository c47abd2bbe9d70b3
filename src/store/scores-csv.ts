/** The columns of `scores.csv`. Each row carries the terms of its trial, so that a merge can check them. */
export const CSV_COLUMNS = [
  ...['run_id', 'case_id', 'eval_id', 'agent', 'repetition', 'layer', 'result', 'score'],
  ...['token_efficiency', 'overall', 'judged_share', 'timed_out', 'duration_ms'],
  ...['input_tokens', 'cached_input_tokens', 'cache_creation_input_tokens', 'output_tokens', 'total_tokens'],
  ...['cost_usd', 'usage', 'failed_attempt_tokens', 'failed_attempt_cost_usd', 'event_count'],
  ...['mode', 'capability', 'difficulty', 'failure_taxonomy', 'warnings', 'omitted_checks', 'reason'],
  ...['model', 'effort', 'version', 'seed', 'max_iterations', 'timeout_seconds', 'web_tools', 'sandbox'],
  ...['judge_status', 'judge_provider', 'judge_model', 'judge_prompt_hash'],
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
