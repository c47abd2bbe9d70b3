import { z } from 'zod'
import { InputError } from '../errors.js'
import { groupBy } from '../groups.js'
import { displayPath } from '../paths.js'
import { figuresOf } from '../scoring/hunt-summary.js'
import { decimal, orBlank, parseRow, share, signed, text, whole } from './csv-cells.js'
import type { CsvTable } from './csv-table.js'
import type { HuntRow } from './hunt-summary-schema.js'

/** The per-area results that momentic-ai/qa-bench publishes. Its ratios and its cost per finding are worked out anew. */
const rowSchema = z.object({
  ...{ app: text, area: text, effort: text, agent: text },
  runs: whole.pipe(z.number().min(1)).describe('a whole number from 1'),
  ...{ findings: decimal, correct: decimal, incorrect: decimal, unmatched: decimal, dup: decimal },
  ...{ recall: orBlank(share), score: signed, avg_cost_run: orBlank(decimal) },
})

export const AREA_CSV_COLUMNS: string[] = Object.keys(rowSchema.shape)

type Row = z.infer<typeof rowSchema>

/** Means are printed with two decimals. */
const ROUNDING = 0.005 + 1e-9

export function huntRowsIn(file: string, table: CsvTable): HuntRow[] {
  const rows = table.rows.map((row) => ({ ...parseRow(file, row, rowSchema), line: row.line }))
  if (rows.length === 0) throw new InputError(`${displayPath(file)} has no rows.`)
  const areaOf = ({ app, area }: Row): string => `${app}\n${area}`
  for (const [first, second] of groupBy(rows, (row) => `${areaOf(row)}\n${row.effort}\n${row.agent}`).values()) {
    if (second)
      throw new InputError(
        `${displayPath(file)}: lines ${first.line} and ${second.line} have the same app, area, effort and agent.`,
      )
  }

  const bugsByArea = new Map([...groupBy(rows, areaOf)].map(([area, own]) => [area, labelCountOf(own)]))
  return rows.map((row) => {
    const { app, area, agent, effort, runs } = row
    const [findings = 0, correct = 0, incorrect = 0, unmatched = 0, duplicates = 0, score = 0] = [
      ...[row.findings, row.correct, row.incorrect, row.unmatched, row.dup, row.score],
    ].map((printed) => unrounded(printed, runs))
    const means = { findings, correct, incorrect, unmatched, duplicates, score, costPerRun: row.avg_cost_run }
    return {
      app,
      area,
      agent,
      effort,
      runs,
      ...figuresOf([{ ...means, bugs: bugsByArea.get(areaOf(row)) ?? null }], 'mean'),
    }
  })
}

/** A mean of whole numbers over 3 runs that reads 2.33 is 7/3, and 20 such errors add up. */
function unrounded(printed: number, runs: number): number {
  const exact = Math.round(printed * runs) / runs
  return Math.abs(exact - printed) <= ROUNDING ? exact : printed
}

/** The file does not say how many labels an area has, but its recall does. This is the least-squares fit. */
function labelCountOf(rows: Row[]): number | null {
  const telling = rows.filter(({ recall }) => recall)
  const sum = (term: (correct: number, recall: number) => number): number =>
    telling.reduce((total, { correct, runs, recall }) => total + term(unrounded(correct, runs), recall ?? 0), 0)
  return Math.round(sum((correct) => correct ** 2) / sum((correct, recall) => correct * recall)) || null
}
