import type { HuntFigure, HuntFigures, HuntSummary } from '../src/store/hunt-summary-schema.js'
import { dollars, interval, orUnknown } from './format.js'
import type { Table } from './tables.js'

const amount = (value: number): string => value.toFixed(1)
const percent = (value: number): string => `${(value * 100).toFixed(1)}%`

const COLUMNS: [header: string, figure: HuntFigure, format: (value: number) => string][] = [
  ['Findings', 'findings', amount],
  ['Correct', 'correct', amount],
  ['Incorrect', 'incorrect', amount],
  ['Unmatched', 'unmatched', amount],
  ['Dup.', 'duplicates', amount],
  ['Precision', 'precision', percent],
  ['Recall', 'recall', percent],
  ['Severity score', 'score', amount],
  ['Cost per run', 'costPerRun', dollars],
  ['Cost per correct', 'costPerCorrect', dollars],
]

export const HUNT_NOTE =
  'In hunts, a row of an area is the mean over its runs, and a total is the sum of those rows, with its ratios worked out from the sums. In brackets is the 95% interval, over runs or over areas, where those vary. The severity score is the severity of Correct, minus Incorrect, minus Dup.'

const HEADERS = COLUMNS.map(([header]) => header)

function cellsOf(figures: HuntFigures): string[] {
  return COLUMNS.map(([, figure, format]) => {
    const bounds = figures.ci95[figure]
    // Values that happen not to vary give an interval of no width, which would read as certainty.
    const isTelling = bounds && format(bounds[0]) !== format(bounds[1])
    return orUnknown(figures[figure], format) + (isTelling ? ` (${interval(bounds, format)})` : '')
  })
}

export function huntTotalsTable({ totals }: Pick<HuntSummary, 'totals'>, title: string): Table {
  const rows = totals.map((total) => [total.agent, total.effort, String(total.areas), ...cellsOf(total)])
  return { title, rows: [['Agent', 'Limit', 'Areas', ...HEADERS], ...rows] }
}

export function huntAreasTable(summary: Pick<HuntSummary, 'rows'>, title: string): Table {
  const rows = summary.rows.map((row) => [
    `${row.app}: ${row.area}`,
    row.agent,
    row.effort,
    String(row.runs),
    ...cellsOf(row),
  ])
  return { title, rows: [['Area', 'Agent', 'Limit', 'Runs', ...HEADERS], ...rows] }
}
