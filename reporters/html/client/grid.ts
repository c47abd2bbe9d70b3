import { points } from '../../format.js'
import type { Grid, GridCell, GridRow, TrialSummary } from '../page-data.js'
import { button, card, fill, h, note, table } from './dom.js'
import { linkTo } from './links.js'

const ROWS_AT_FIRST = 100
const DISAGREEMENT = 'agents differ'
const RESULTS = ['pass', 'partial', 'fail', 'timeout', 'blocked', 'unscored', DISAGREEMENT]

export function gridCard({ agents, rows }: Grid, trials: TrialSummary[]): HTMLElement {
  const search = h('input', { type: 'search', placeholder: 'Eval name' })
  const agent = select(agents)
  const capability = select(rows.map((row) => row.capability).sort())
  const difficulty = select(rows.map((row) => row.difficulty))
  const result = select(RESULTS)
  const [body, status] = [h('div'), h('span', { class: 'note', role: 'status' })]

  const ofAgent = <Item>(items: Item[]): Item[] =>
    items.filter((_, column) => agent.selectedIndex === 0 || column === agent.selectedIndex - 1)
  const trialsIn = (cell: GridCell): TrialSummary[] => cell.trials.flatMap((index) => trials[index] ?? [])
  const hasResult = (trial: TrialSummary): boolean =>
    result.value === 'timeout' ? trial.timedOut : trial.result === result.value
  const matches = (row: GridRow): boolean =>
    `${row.evalId} ${row.name}`.toLowerCase().includes(search.value.trim().toLowerCase()) &&
    ['', row.capability].includes(capability.value) &&
    ['', row.difficulty].includes(difficulty.value) &&
    (result.value === DISAGREEMENT
      ? new Set(row.cells.filter(({ score }) => score !== null).map(({ tone }) => tone)).size > 1
      : result.value === '' || ofAgent(row.cells).flatMap(trialsIn).some(hasResult))

  const cellView = (cell: GridCell): HTMLElement => {
    const own = trialsIn(cell)
    const target = own.find(hasResult) ?? own[0]
    if (!target) return h('td', { class: 'empty' }, 'not run')
    const content = [cell.score !== null && h('strong', {}, points(cell.score)), ' ', h('small', {}, cell.text)]
    return h('td', {}, h('a', { class: cell.tone, href: linkTo(target), tabindex: '-1' }, content))
  }
  const rowView = ({ evalId, capability, difficulty, name, cells }: GridRow): HTMLElement =>
    h(
      'tr',
      {},
      h('th', { scope: 'row', title: name }, evalId, h('small', {}, `${capability} · ${difficulty}`)),
      ofAgent(cells).map(cellView),
    )
  const show = (most: number): void => {
    const found = rows.filter(matches)
    const showAll = (): void => {
      show(found.length)
      body.querySelectorAll('tbody tr')[most]?.querySelector('a')?.focus()
    }
    fill(status, `Evals: ${found.length} of ${rows.length}`)
    fill(
      body,
      found.length > 0
        ? table(
            'Results by eval and agent',
            'matrix grid',
            ['Eval', ...ofAgent(agents)],
            found.slice(0, most).map(rowView),
          )
        : note('No eval matches these filters.'),
      found.length > most && button(`Show all ${found.length} evals`, showAll),
    )
    body.querySelector('a')?.setAttribute('tabindex', '0')
  }

  const fields = { Search: search, Agent: agent, Capability: capability, Difficulty: difficulty, Result: result }
  const filters = h(
    'div',
    { class: 'filters' },
    Object.entries(fields).map(([name, field]) => h('label', {}, name, field)),
  )
  filters.addEventListener('input', () => show(ROWS_AT_FIRST))
  moveWithArrowKeys(body)
  show(ROWS_AT_FIRST)
  const legend =
    'Open a cell to see why it got its score. 7p/1f counts the findings for and against: checks, bugs, refactors, criteria and tripped guards. Arrow keys move between cells.'
  return card('Every eval', status, filters, body, note(legend))
}

function select(values: string[]): HTMLSelectElement {
  const options = [...new Set(values)].map((value) => h('option', { value }, value))
  return h('select', {}, h('option', { value: '' }, 'all'), options)
}

const MOVES = new Map([
  ['ArrowUp', { down: -1, right: 0 }],
  ['ArrowDown', { down: 1, right: 0 }],
  ['ArrowLeft', { down: 0, right: -1 }],
  ['ArrowRight', { down: 0, right: 1 }],
])

/** The cells are one stop for the Tab key, however many there are. */
function moveWithArrowKeys(grid: HTMLElement): void {
  grid.addEventListener('focusin', ({ target }) => {
    if (!(target instanceof HTMLAnchorElement)) return
    grid.querySelector('a[tabindex="0"]')?.setAttribute('tabindex', '-1')
    target.tabIndex = 0
  })
  grid.addEventListener('keydown', (event) => {
    const move = MOVES.get(event.key)
    let cell = document.activeElement?.closest('td') as HTMLTableCellElement | null | undefined
    if (!move || !cell || event.altKey || event.metaKey) return
    event.preventDefault()
    do {
      const row: number = (cell.closest('tr')?.rowIndex ?? 0) + move.down
      cell = cell.closest('table')?.rows[row]?.cells[cell.cellIndex + move.right]
    } while (cell && !cell.querySelector('a'))
    cell?.querySelector('a')?.focus()
  })
}
