import {
  Chart,
  type ChartConfiguration,
  type ChartDataset,
  LinearScale,
  LineElement,
  type Point,
  PointElement,
  type Scale,
  ScatterController,
  Tooltip,
} from 'chart.js'
import { dollars, duration, interval, points, tokens } from '../../format.js'
import type { Estimate, HuntCurves, TradeOff } from '../page-data.js'
import { h } from './dom.js'

Chart.register(ScatterController, LinearScale, LineElement, PointElement, Tooltip)
Chart.defaults.animation = false
Chart.defaults.maintainAspectRatio = false

type Configuration = ChartConfiguration<'scatter'>
type Dataset = ChartDataset<'scatter'>

const PALETTE_SIZE = 8
const CHART_HEIGHT = 240
const LABEL_SIZE = 13
const FORMATS = { Cost: dollars, Tokens: tokens, Time: duration }
const charts = new Map<HTMLCanvasElement, () => Configuration>()

/** A canvas does not follow the theme by itself. */
export function redrawCharts(): void {
  for (const [canvas, configure] of charts) draw(canvas, configure)
}

function draw(canvas: HTMLCanvasElement, configure: () => Configuration): void {
  for (const old of charts.keys()) {
    if (old === canvas || !old.isConnected) Chart.getChart(old)?.destroy()
    if (!old.isConnected) charts.delete(old)
  }
  Chart.defaults.color = themed('muted')
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily
  if (canvas.isConnected) new Chart(canvas, configure())
}

function chart(description: string, height: number, configure: () => Configuration): HTMLElement {
  const canvas = h('canvas', { role: 'img', 'aria-label': description })
  // A canvas has a size only once the caller has put it in the page.
  queueMicrotask(() => draw(canvas, configure))
  charts.set(canvas, configure)
  const frame = h('div', { class: 'chart' }, canvas)
  frame.style.height = `${height}px`
  return frame
}

function themed(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim()
}

function colorOf({ color }: Pick<Estimate, 'color'>): string {
  return themed(color === undefined ? 'muted' : `series-${color % PALETTE_SIZE}`)
}

function inWords({ label, mean, ci95 }: Estimate): string {
  return mean === null ? `${label}: no score` : `${label}: ${points(mean)} (${ci95 ? interval(ci95) : 'no interval'})`
}

function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most / 2)}…${text.slice(1 - most / 2)}` : text
}

function dot(at: Point, color: string, label: string, isFilled = true): Dataset {
  const look = { borderColor: color, borderWidth: 2, backgroundColor: isFilled ? color : themed('surface') }
  return { data: [at], label, ...look, pointRadius: 5, pointHoverRadius: 7, pointHitRadius: 10, clip: false }
}

function errorBar(ends: Point[], color: string, direction: 'across' | 'up'): Dataset {
  const caps = { pointStyle: 'line', pointRotation: direction === 'across' ? 90 : 0, pointRadius: 5 } as const
  const width = direction === 'across' ? 2 : 1
  return { data: ends, showLine: true, borderColor: color, borderWidth: width, ...caps, clip: false, order: 1 }
}

const plugins: NonNullable<Configuration['options']>['plugins'] = {
  tooltip: {
    displayColors: false,
    filter: ({ dataset }) => dataset.label !== undefined,
    callbacks: { title: () => '', label: ({ dataset }) => dataset.label },
  },
}

/** One row for each estimate: a dot on its error bar, and its figure on the right. */
export function intervalChart(title: string, estimates: Estimate[], scale: 'score' | 'difference'): HTMLElement {
  const rows = { min: -0.5, max: estimates.length - 0.5, reverse: true, border: { display: false } }
  const oneTickPerRow = (axis: Scale): void => {
    axis.ticks = estimates.map((_, value) => ({ value }))
  }
  const height = Math.max(scale === 'score' ? CHART_HEIGHT : 0, 56 + estimates.length * 38)
  return chart(`${title}. ${estimates.map(inWords).join('; ')}.`, height, () => ({
    type: 'scatter',
    data: {
      datasets: estimates.flatMap((estimate, y) => {
        if (estimate.mean === null) return []
        const ends = (estimate.ci95 ?? []).map((bound) => ({ x: bound * 100, y }))
        return [
          dot({ x: estimate.mean * 100, y }, colorOf(estimate), inWords(estimate)),
          errorBar(ends, colorOf(estimate), 'across'),
        ]
      }),
    },
    options: {
      plugins,
      scales: {
        x: {
          ...(scale === 'score' ? { min: 0, max: 100 } : { suggestedMin: -5, suggestedMax: 5 }),
          title: { display: true, text: title },
          ticks: { maxRotation: 0, maxTicksLimit: 8 },
          border: { display: false },
          grid: { color: ({ tick }) => themed(scale === 'difference' && tick?.value === 0 ? 'text' : 'line') },
        },
        y: {
          ...rows,
          afterBuildTicks: oneTickPerRow,
          afterFit: makeRoomForLabels,
          grid: { display: false },
          ticks: {
            ...{ color: themed('text'), font: { size: LABEL_SIZE }, autoSkip: false, crossAlign: 'far' },
            callback(row) {
              return linesOf(estimates[Number(row)]?.label ?? '', this.chart.width)
            },
          },
        },
        figures: {
          ...{ ...rows, type: 'linear', axis: 'y', position: 'right' },
          afterBuildTicks: oneTickPerRow,
          grid: { display: false },
          ticks: {
            ...{ color: themed('text'), font: { size: 14, weight: 'bold' }, autoSkip: false, crossAlign: 'far' },
            callback: (row) => points(estimates[Number(row)]?.mean ?? null),
          },
        },
      },
    },
  }))
}

/** A label in up to two lines, which take less than half of the chart's width. */
function linesOf(label: string, chartWidth: number): string[] {
  const most = 2 * Math.floor(chartWidth / 36)
  if (label.length <= most) return [label]
  const end = [' − ', '@', ':'].map((mark) => label.indexOf(mark)).find((index) => index > 0) ?? most
  return [label.slice(0, end), label.slice(end).trim()].map((line) => shortened(line, most))
}

/** Chart.js gives an axis a quarter of the width at most, and clips the rest. */
function makeRoomForLabels(axis: Scale): void {
  axis.ctx.font = `${LABEL_SIZE}px ${Chart.defaults.font.family}`
  const lines = axis.ticks.flatMap(({ label = '' }) => label)
  axis.width = 20 + Math.max(...lines.map((line) => axis.ctx.measureText(line).width))
}

export function tradeOffChart({ measure, points: agents, summary }: TradeOff): HTMLElement {
  const format = FORMATS[measure]
  const placeOf = ({ amount, mean }: TradeOff['points'][number]): Point => ({ x: amount, y: mean * 100 })
  return chart(`QA score against ${measure.toLowerCase()} per trial. ${summary}`, CHART_HEIGHT, () => ({
    type: 'scatter',
    data: {
      datasets: [
        ...agents.flatMap((agent) => [
          dot(placeOf(agent), colorOf(agent), `${inWords(agent)}, ${format(agent.amount)}`, agent.isOnFrontier),
          errorBar(
            (agent.ci95 ?? []).map((bound) => ({ x: agent.amount, y: bound * 100 })),
            colorOf(agent),
            'up',
          ),
        ]),
        {
          data: agents.filter(({ isOnFrontier }) => isOnFrontier).map(placeOf),
          ...{ showLine: true, borderColor: themed('muted'), borderWidth: 1.5, borderDash: [5, 4] },
          ...{ pointRadius: 0, pointHitRadius: 0, order: 2 },
        },
      ],
    },
    options: {
      plugins,
      layout: { padding: { top: 10 } },
      scales: {
        x: {
          ...{ min: 0, grace: '10%', grid: { color: themed('line') }, border: { display: false } },
          title: { display: true, text: `${measure} per trial` },
          ticks: { maxTicksLimit: 7, maxRotation: 0, callback: (amount) => format(Number(amount)) },
        },
        y: {
          ...{ min: 0, max: 100, grid: { color: themed('line') }, border: { display: false } },
          title: { display: true, text: 'QA score' },
          ticks: { stepSize: 25 },
        },
      },
    },
    plugins: [{ id: 'names', afterDatasetsDraw: (drawn) => nameDots(drawn, agents) }],
  }))
}

export function curveChart({ axis, curves }: HuntCurves): HTMLElement {
  const format = (x: number): string => (axis === 'Dollars' ? dollars(x) : duration(x * 60_000))
  const ends = curves.map(({ points: steps, ...curve }) => {
    const at = steps.at(-1) ?? { x: 0, y: 0 }
    return { ...curve, at, steps, words: `${curve.label}: ${at.y.toFixed(1)} by ${format(at.x)}` }
  })
  const axisOf = (text: string): object => ({
    ...{ min: 0, grace: '10%', grid: { color: themed('line') }, border: { display: false } },
    title: { display: true, text },
  })
  const description = `Bugs found against ${axis.toLowerCase()}. ${ends.map(({ words }) => words).join('; ')}.`
  return chart(description, CHART_HEIGHT, () => ({
    type: 'scatter',
    data: {
      datasets: ends.flatMap((end) => [
        dot(end.at, colorOf(end), end.words),
        {
          data: end.steps,
          showLine: true,
          stepped: 'before',
          borderColor: colorOf(end),
          borderWidth: 2,
          pointRadius: 0,
        } as const,
      ]),
    },
    options: { plugins, layout: { padding: { top: 10 } }, scales: { x: axisOf(axis), y: axisOf('Bugs per run') } },
    plugins: [{ id: 'names', afterDatasetsDraw: (drawn) => nameDots(drawn, ends) }],
  }))
}

/** Writes each name beside its dot, moving it down while it would cover another. */
function nameDots(drawn: Chart<'scatter'>, agents: Pick<Estimate, 'label' | 'color'>[]): void {
  const { ctx, chartArea } = drawn
  const [gap, lineHeight] = [10, 14]
  const taken: { left: number; right: number; y: number }[] = []
  ctx.save()
  Object.assign(ctx, { font: `12px ${Chart.defaults.font.family}`, textBaseline: 'middle', lineWidth: 4 })
  Object.assign(ctx, { strokeStyle: themed('surface'), lineJoin: 'round' })
  for (const [index, agent] of agents.entries()) {
    const { x = 0, y = 0 } = drawn.getDatasetMeta(index * 2).data[0] ?? {}
    const name = shortened(agent.label, 24)
    const { width } = ctx.measureText(name)
    const left = x + gap + width > chartArea.right ? x - gap - width : x + gap
    const box = { left, right: left + width, y }
    while (
      taken.some((other) => other.left < box.right && box.left < other.right && Math.abs(other.y - box.y) < lineHeight)
    )
      box.y += lineHeight / 2
    taken.push(box)
    ctx.fillStyle = colorOf(agent)
    ctx.strokeText(name, left, box.y)
    ctx.fillText(name, left, box.y)
  }
  ctx.restore()
}
