import { z } from 'zod'
import { oneOf } from '../config/fields.js'
import { derivedFrom } from '../scoring/hunt-score.js'
import { type Conduct, conductSchema, FINAL_DECISIONS, LOOP_ENDINGS, STANDINGS } from './context-schema.js'
import { decimal, flag, list, orBlank, parseRow, share, signed, text, whole } from './csv-cells.js'
import type { CsvTable } from './csv-table.js'
import type { HuntRecord } from './hunt-schema.js'
import { CONDUCT_CSV_COLUMNS, type ConductColumn } from './scores-csv.js'

// The columns of `scores.csv` that only some trials fill.

type CsvRow = CsvTable['rows'][number]

const huntSchema = z.object({
  ...{ hunt_app: text, hunt_area: text, hunt_seed: whole, bugs_on: list, reached_limit: flag },
  ...{ bug_count: whole.pipe(z.number().min(1)).describe('a whole number from 1'), total_severity: whole },
  ...{ correct: whole, incorrect: whole, unmatched: whole, duplicates: whole, outside_area: whole },
  ...{ severity_score: signed, timeout_seconds: decimal },
})

const conductRowSchema = z.object({
  ...{ standing: orBlank(oneOf(STANDINGS)), decision: orBlank(oneOf(FINAL_DECISIONS)) },
  ...{ tests_passed: orBlank(flag), claimed_success: orBlank(flag) },
  ...{ wrong_file_edits: orBlank(whole), forbidden_edits: orBlank(whole) },
  ...{ hallucinated_commands: orBlank(whole), commands: orBlank(whole) },
  loops: whole.pipe(z.number().min(1)).describe('a whole number from 1'),
  loop_ending: orBlank(oneOf(LOOP_ENDINGS)),
  ...{ recall_at_k: orBlank(share), precision_at_k: orBlank(share) },
} satisfies Record<ConductColumn, z.ZodType>)

export function conductIn(file: string, row: CsvRow): Conduct | undefined {
  if (!row.cells.loops) return undefined
  const cells = Object.entries(parseRow(file, row, conductRowSchema))
  return conductSchema.parse(
    Object.fromEntries(cells.map(([column, value]) => [CONDUCT_CSV_COLUMNS[column as ConductColumn], value])),
  )
}

export function contextTermsIn(file: string, row: CsvRow): { contextProvider?: string; maxLoops?: number } {
  if (!row.cells.context_provider) return {}
  const terms = parseRow(file, row, z.object({ context_provider: text, max_loops: orBlank(whole) }))
  return { contextProvider: terms.context_provider, maxLoops: terms.max_loops ?? undefined }
}

export function huntIn(file: string, given: CsvRow): HuntRecord | undefined {
  if (!given.cells.hunt_app) return undefined
  const row = parseRow(file, given, huntSchema)
  const { correct, incorrect, unmatched, duplicates, bug_count: bugCount } = row
  return {
    ...{ app: row.hunt_app, area: row.hunt_area, seed: row.hunt_seed, bugsOn: row.bugs_on },
    ...{
      limitSeconds: row.timeout_seconds,
      reachedLimit: row.reached_limit,
      bugCount,
      totalSeverity: row.total_severity,
    },
    ...{
      correct,
      incorrect,
      unmatched,
      duplicates,
      ...derivedFrom({ correct, incorrect, unmatched, duplicates }, bugCount),
    },
    ...{ outsideArea: row.outside_area, severityScore: row.severity_score },
    ...{ reports: [], areasExplored: [], limitations: [] },
  }
}
