import { interval, points } from '../../format.js'
import type { HeatMap, LayerView, LeagueView, PageData, TradeOff } from '../page-data.js'
import { intervalChart, tradeOffChart } from './charts.js'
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
  table,
  textTable,
  withIntervalBelow,
} from './dom.js'
import { gridCard } from './grid.js'
import { huntCards } from './hunt-view.js'

const MOST_CHARTED_PAIRS = 28
const DIGIT_SPACE = '\u2007'

export function overview(data: PageData, layer: LayerView): Child {
  return [
    layer.proxyNote && h('p', { class: 'banner' }, h('strong', {}, 'Calibration data. '), layer.proxyNote),
    h('div', { class: 'columns' }, conclusion(layer), caveats(data)),
    layer.leagues.map((league) => leagueCards(league, layer)),
    layer.hunts && huntCards(layer.hunts),
    layer.modes &&
      card(layer.modes.table.title, null, textTable(layer.modes.table, withIntervalBelow), note(layer.modes.note)),
    layer.differences.length > 0 && differencesCard(layer),
    layer.heatMaps.length > 0 && heatMapCard(layer.heatMaps),
    gridCard(layer.grid, data.trials),
    card(
      'Measures and set-up',
      null,
      [...layer.measures, ...data.setup].map((each) => disclosure(each.title, () => textTable(each))),
    ),
  ]
}

function conclusion({ headline, conclusions }: LayerView): HTMLElement {
  return h('section', { class: 'card conclusion' }, h('h2', {}, headline), list(conclusions))
}

function caveats({ gates, warnings }: PageData): Child {
  const tones = { passed: 'pass', failed: 'fail', note: 'unscored' }
  const failedFirst = gates.toSorted((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed'))
  const lines = [
    ...failedFirst.map(({ status, message }) => [badge(tones[status], `gate ${status}`), h('span', {}, message)]),
    ...warnings.map((warning) => [badge('partial', 'caveat'), h('span', {}, warning)]),
  ]
  return lines.length > 0 && h('section', { class: 'card caveats', 'aria-label': 'Gates and caveats' }, list(lines))
}

function leagueCards({ title, standings, table: scores, tradeOffs }: LeagueView, layer: LayerView): Child {
  const mark = (): Child => layer.proxyNote && badge('blocked', 'calibration data')
  const width = Math.max(...standings.map(({ rank }) => rank.length))
  const ranked = standings.map((each) => ({
    ...each,
    label: `${each.rank.padStart(width, DIGIT_SPACE)}  ${each.label}`,
  }))
  const leaderboard = card(
    title,
    mark(),
    intervalChart('QA score with 95% interval', ranked, 'score'),
    note(
      standings.some(({ rank }) => rank.startsWith('=')) && '= marks a shared rank. ',
      'Ranks come from paired comparisons, so agents whose bars overlap can still differ.',
    ),
  )
  return [
    standings.some(({ mean }) => mean !== null) &&
      h('div', { class: 'columns' }, leaderboard, tradeOffs.length > 0 && tradeOffCard(tradeOffs)),
    card(scores.title, mark(), textTable(scores), note(layer.notes.join(' '))),
  ]
}

function tradeOffCard(tradeOffs: TradeOff[]): HTMLElement {
  const body = h('div')
  const unknown = tradeOffs.every(({ measure }) => measure !== 'Cost') && 'Cost is unknown. '
  const section = card('', null, body)
  const show = (tradeOff: TradeOff): void => {
    section.querySelector('h2')?.replaceChildren(`Quality against ${tradeOff.measure.toLowerCase()}`)
    fill(body, tradeOffChart(tradeOff), note(unknown, tradeOff.summary))
  }
  section.querySelector('header')?.append(choice('Horizontal axis', tradeOffs, ({ measure }) => measure, show))
  return section
}

function differencesCard({ differences, comparisons }: LayerView): HTMLElement {
  return card(
    'Is the difference real?',
    null,
    differences.length <= MOST_CHARTED_PAIRS && [
      intervalChart('Difference in points, with 95% interval', differences, 'difference'),
      note(
        'Each pair is compared on the evals that both have scores for. A grey pair is not separable once the number of pairs is allowed for (Holm), even where its own interval excludes 0.',
      ),
    ],
    disclosure(comparisons.title, () => textTable(comparisons)),
  )
}

function heatMapCard(maps: HeatMap[]): HTMLElement {
  const body = h('div')
  const show = ({ title, agents, rows }: HeatMap): void => {
    const lines = rows.map(({ name, definition, cells }) =>
      h('tr', {}, h('th', { scope: 'row' }, name, h('small', {}, definition)), cells.map(heatCell)),
    )
    fill(body, table(`QA score by ${title.toLowerCase()}`, 'matrix heat', [title, ...agents], lines))
  }
  return card(
    'Strengths and weaknesses',
    choice('Break down by', maps, ({ title }) => title, show),
    body,
    note('The QA score, its 95% interval and the number of evals. A stronger colour is a higher score.'),
  )
}

function heatCell({ mean, ci95, n }: HeatMap['rows'][number]['cells'][number]): HTMLElement {
  if (mean === null) return h('td', { class: 'empty' }, 'n/a')
  const range = ci95 && `${interval(ci95, (bound) => (bound * 100).toFixed(0))}, `
  const cell = h('td', { class: 'scored' }, h('strong', {}, points(mean)), h('small', {}, range, `n=${n}`))
  cell.style.setProperty('--score', String(mean))
  return cell
}
