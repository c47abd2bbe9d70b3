import { readFileSync } from 'node:fs'
import { parse } from 'csv-parse/sync'
import { InputError, messageOf } from '../errors.js'
import { displayPath } from '../paths.js'
import { listSome } from '../text.js'

export interface CsvTable {
  delimiter: string
  /** Those that it was found to have. */
  columns: readonly string[]
  rows: { line: number; cells: Record<string, string> }[]
}

interface Fit {
  columns: readonly string[]
  lacking: readonly string[]
}

const DELIMITERS = [',', ';', '\t']

/**
 * Reads the rows under the header that has one of the `layouts` of columns, which are in lower snake case. The header
 * also tells the delimiter. Titles above it, empty rows, repeats of it and further columns are passed over.
 */
export function readCsvTable(file: string, ...layouts: [readonly string[], ...(readonly string[])[]]): CsvTable {
  const content = readFileSync(file)
  const nameOf = (cell: string): string =>
    cell
      .trim()
      .toLowerCase()
      .replace(/\./g, '')
      .replace(/[\s/-]+/g, '_')
  const fitsOf = (cells: string[]): Fit[] => {
    const names = cells.map(nameOf)
    return layouts.map((columns) => ({ columns, lacking: columns.filter((column) => !names.includes(column)) }))
  }
  const foundIn = ({ columns, lacking }: Fit): number => columns.length - lacking.length
  let nearest: Fit = { columns: layouts[0], lacking: layouts[0] }
  let syntaxError: string | undefined

  for (const delimiter of DELIMITERS) {
    const rows: CsvTable['rows'] = []
    let header: string[] | undefined
    const onRecord = (cells: string[], { lines: line }: { lines: number }): null => {
      // Under the header, the first cell is enough to tell a row from a repeat of it.
      const fits = header && !header.includes(nameOf(cells[0] ?? '')) ? [] : fitsOf(cells)
      const whole = fits.find(({ lacking }) => lacking.length === 0)
      nearest = whole ?? fits.reduce((best, fit) => (foundIn(fit) > foundIn(best) ? fit : best), nearest)
      if (whole) header = cells.map(nameOf)
      else if (header && cells.some((cell) => cell.trim())) {
        if (cells.slice(header.length).some((cell) => cell.trim()))
          throw new Error(`line ${line} has more cells than the header`)
        rows.push({ line, cells: Object.fromEntries(header.map((name, index) => [name, cells[index]?.trim() ?? ''])) })
      }
      return null
    }
    try {
      parse(content, {
        ...{ delimiter, bom: true, ltrim: true, relax_column_count: true, relax_quotes: true },
        record_delimiter: ['\r\n', '\n', '\r'],
        on_record: onRecord,
      })
      if (header) return { delimiter, columns: nearest.columns, rows }
    } catch (error) {
      if (header) syntaxError ??= messageOf(error)
    }
  }
  const problem = syntaxError ? `is not readable CSV: ${syntaxError}` : `lacks the columns ${listSome(nearest.lacking)}`
  throw new InputError(`${displayPath(file)} ${problem}.`)
}
