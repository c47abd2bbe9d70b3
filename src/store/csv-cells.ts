import { z } from 'zod'
import { toggle } from '../config/fields.js'
import { InputError } from '../errors.js'
import { displayPath } from '../paths.js'
import { oneLine } from '../text.js'
import type { CsvTable } from './csv-table.js'
import { unescapeCell } from './scores-csv.js'

// Cells as a spreadsheet may save them. A description completes the sentence "it takes ..." in error messages.

const NUMBER = /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i

function toNumber(cell: string): number | string {
  const bare = cell
    .replace(/^\$\s*|\s*[$%]$/g, '')
    .replace(',', '.')
    .replace('−', '-')
  return NUMBER.test(bare) ? Number(bare) / (cell.endsWith('%') ? 100 : 1) : cell
}

export const signed = z.preprocess(toNumber, z.number()).describe('a number without thousands separators')
export const decimal = z.preprocess(toNumber, z.number().min(0)).describe('a number without thousands separators')
export const share = z.preprocess(toNumber, z.number().min(0).max(1)).describe('a number from 0 to 1')
// 12,000 and 12.000 are twelve to some readers and twelve thousand to others.
export const whole = z
  .preprocess((cell: string) => (/[.,]\d{3}$/.test(cell) ? cell : toNumber(cell)), z.int().min(0))
  .describe('a whole number without thousands separators')
export const flag = z.preprocess((cell: string) => cell.replace(/[.,]0+$/, ''), toggle()).describe('1 or 0')
export const text = z.string().min(1).describe('a value')

export function orBlank<Output>(field: z.ZodType<Output>): z.ZodType<Output | null> {
  return z.preprocess((cell) => cell || null, field.nullable()).describe(`${field.description}, or nothing`)
}

type Row = CsvTable['rows'][number]

export function wrongCell(file: string, { line, cells }: Row, column: string, takes: string | undefined): InputError {
  return new InputError(
    `${displayPath(file)}, line ${line}: ${column} is "${oneLine(cells[column] ?? '', 80)}", but it takes ${takes}.`,
  )
}

export function parseRow<Schema extends z.ZodObject>(file: string, row: Row, schema: Schema): z.output<Schema> {
  const cells = Object.keys(schema.shape).map((column) => [column, unescapeCell(row.cells[column] ?? '')])
  const parsed = schema.safeParse(Object.fromEntries(cells))
  if (parsed.success) return parsed.data
  const column = String(parsed.error.issues[0]?.path[0])
  throw wrongCell(file, row, column, schema.shape[column]?.description)
}

export const list = z.string().transform((cell) => cell.split('|').filter(Boolean))
