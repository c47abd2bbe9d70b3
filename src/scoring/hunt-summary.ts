import { groupBy } from '../groups.js'
import type { HuntRecord } from '../store/hunt-schema.js'
import {
  HUNT_FIGURES,
  type HuntFigure,
  type HuntFigures,
  type HuntRow,
  type HuntSummary,
  type HuntTotal,
} from '../store/hunt-summary-schema.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { clip, describeSample, type Interval, mean } from './statistics.js'

/** One run, or the mean of several. */
export type Yield = Record<
  'findings' | 'correct' | 'incorrect' | 'unmatched' | 'duplicates' | 'score' | 'bugs' | 'costPerRun',
  number | null
>

type Estimate = { value: number | null; ci95: Interval | null }

const UNKNOWN: Estimate = { value: null, ci95: null }

function effortOf(limitSeconds: number): string {
  return limitSeconds % 60 === 0 ? `${limitSeconds / 60} min` : `${limitSeconds} s`
}

export function summariseHunts(trials: readonly TrialRecord[]): HuntSummary {
  const runs = trials.flatMap(({ hunt, score, evalId, agent, tokenUsage }) =>
    hunt && score !== null ? [{ hunt, evalId, agent, cost: tokenUsage.estimatedCostUsd }] : [],
  )
  const rows = [
    ...groupBy(runs, ({ evalId, agent, hunt }) => [evalId, agent, hunt.limitSeconds].join('\n')).values(),
  ].map((own) => {
    const [{ hunt, agent }] = own
    const names = { app: hunt.app, area: hunt.area, agent, effort: effortOf(hunt.limitSeconds), runs: own.length }
    return {
      ...names,
      ...figuresOf(
        own.map((run) => yieldOf(run.hunt, run.cost)),
        'mean',
      ),
    }
  })
  return { rows, totals: totalsOf(rows) }
}

function yieldOf(hunt: HuntRecord, costPerRun: number | null): Yield {
  return { ...hunt, score: hunt.severityScore, bugs: hunt.bugCount, costPerRun }
}

/** The best first, within each time limit. */
export function totalsOf(rows: readonly HuntRow[]): HuntTotal[] {
  const totals = [...groupBy(rows, ({ agent, effort }) => `${agent}\n${effort}`).values()].map((own) => ({
    ...{ agent: own[0].agent, effort: own[0].effort, areas: own.length },
    runs: own.reduce((sum, { runs }) => sum + runs, 0),
    ...figuresOf(own, 'sum'),
  }))
  return [...groupBy(totals, ({ effort }) => effort).values()].flatMap((own) =>
    own.sort((a, b) => (b.score ?? 0) - (a.score ?? 0)),
  )
}

/** A ratio is always one of sums, never a mean of ratios. */
export function figuresOf(
  yields: readonly Yield[],
  combine: 'mean' | 'sum',
): Omit<HuntFigures, 'agent' | 'effort' | 'runs'> {
  const known = (values: (number | null)[]): number[] | undefined =>
    values.every((value): value is number => value !== null) ? values : undefined
  const of = (field: keyof Yield): number[] | undefined => known(yields.map((each) => each[field]))
  const scale = combine === 'sum' ? yields.length : 1
  const judged = known(
    yields.map(({ correct, incorrect }) => (correct === null || incorrect === null ? null : correct + incorrect)),
  )

  const estimates: Record<HuntFigure, Estimate> = {
    findings: scaledMean(of('findings'), scale, 0),
    correct: scaledMean(of('correct'), scale, 0),
    incorrect: scaledMean(of('incorrect'), scale, 0),
    unmatched: scaledMean(of('unmatched'), scale, 0),
    duplicates: scaledMean(of('duplicates'), scale, 0),
    precision: ratio(of('correct'), judged, 1),
    recall: ratio(of('correct'), of('bugs'), 1),
    score: scaledMean(of('score'), scale, Number.NEGATIVE_INFINITY),
    costPerRun: scaledMean(of('costPerRun'), 1, 0),
    costPerCorrect: ratio(of('costPerRun'), of('correct'), Number.POSITIVE_INFINITY),
  }
  const each = <Value>(pick: (estimate: Estimate) => Value): Record<HuntFigure, Value> =>
    Object.fromEntries(HUNT_FIGURES.map((name) => [name, pick(estimates[name])])) as Record<HuntFigure, Value>
  return { ...each(({ value }) => value), bugs: scaledMean(of('bugs'), scale, 0).value, ci95: each(({ ci95 }) => ci95) }
}

function scaledMean(values: number[] | undefined, scale: number, least: number): Estimate {
  if (!values) return UNKNOWN
  const { mean: value, ci95 } = describeSample(values.map((each) => each * scale))
  return { value, ci95: clip(ci95, least, Number.POSITIVE_INFINITY) }
}

/** The interval is Student's t on the ratio's linearised residuals, as in survey sampling. */
function ratio(tops: number[] | undefined, bottoms: number[] | undefined, most: number): Estimate {
  if (!tops || !bottoms || mean(bottoms) === 0) return UNKNOWN
  const value = mean(tops) / mean(bottoms)
  const linearised = tops.map((top, index) => value + (top - value * (bottoms[index] ?? 0)) / mean(bottoms))
  return { value, ci95: clip(describeSample(linearised).ci95, 0, most) }
}
