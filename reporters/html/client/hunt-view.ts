import type { GradedFinding, HuntRecord } from '../../../src/store/hunt-schema.js'
import { duration } from '../../format.js'
import type { HuntCurves, HuntView } from '../page-data.js'
import { curveChart } from './charts.js'
import {
  badge,
  type Child,
  card,
  choice,
  disclosure,
  fill,
  h,
  list,
  note,
  textTable,
  withIntervalBelow,
} from './dom.js'

const TONES = { correct: 'pass', incorrect: 'fail', duplicate: 'partial', unmatched: 'unscored', outside: 'blocked' }

export function huntCards({ totals, areas, curves, note: method }: HuntView): Child {
  return [
    card(
      totals.title,
      null,
      textTable(totals, withIntervalBelow),
      disclosure(areas.title, () => textTable(areas, withIntervalBelow)),
      note(method),
    ),
    curves.length > 0 && curveCard(curves),
  ]
}

function curveCard(all: HuntCurves[]): HTMLElement {
  const body = h('div')
  const show = (curves: HuntCurves): void => {
    const cost =
      curves.axis === 'Dollars' &&
      ' A run’s cost is spread evenly over its time, and an agent whose cost is unknown is left out.'
    fill(body, curveChart(curves), note('Correct findings per run, each at the moment it was last saved.', cost))
  }
  return card(
    'Bugs found',
    choice('Horizontal axis', all, ({ axis }) => axis, show),
    body,
  )
}

export function findingsView({ reports, reachedLimit, limitSeconds, bugsOn, seed, ...coverage }: HuntRecord): Child {
  const noted = (label: string, items: string[]): Child => items.length > 0 && note(`${label}: ${items.join('; ')}`)
  return [
    reachedLimit &&
      note(`It was stopped at the time limit of ${duration(limitSeconds * 1000)}, which is a normal ending.`),
    bugsOn.length > 0 && note(`The bugs were drawn with the hunt seed ${seed}.`),
    reports.length === 0 ? note('Nothing was filed.') : reports.map(findingView),
    noted('It says that it explored', coverage.areasExplored),
    noted('It says that it could not', coverage.limitations),
  ]
}

function findingView(finding: GradedFinding): HTMLElement {
  const { id, name, verdict, by, atMs, reason, bug, summary, expected, actual, reproSteps } = finding
  const report = (): Child => [
    h('p', {}, summary),
    h('p', {}, `Expected: ${expected}`),
    h('p', {}, `Actual: ${actual}`),
    list(reproSteps),
  ]
  return h(
    'div',
    { class: 'finding' },
    badge(TONES[verdict], verdict),
    h(
      'div',
      {},
      h('b', {}, name),
      h('small', {}, [id, `at ${duration(atMs)}`, `by ${by}`].join(' · ')),
      h('p', {}, reason),
      bug && note(`Severity ${bug.severity}: ${bug.title}`),
      disclosure('The report', report),
    ),
  )
}
