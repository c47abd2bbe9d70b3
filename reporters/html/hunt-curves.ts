import { groupBy } from '../../src/groups.js'
import type { RatedTrial } from '../../src/store/report-schema.js'
import type { HuntCurves } from './page-data.js'

/** How many bugs an agent had found, as a mean over its runs, against the minutes and the dollars it had used. */
export function huntCurvesOf(trials: RatedTrial[], colorOf: (agent: string) => number): HuntCurves[] {
  const byAgent = [
    ...groupBy(
      trials.filter(({ hunt, score }) => hunt && score !== null),
      ({ agent }) => agent,
    ),
  ]
  const curvesBy = (axis: HuntCurves['axis'], totalOf: (trial: RatedTrial) => number | null): HuntCurves => ({
    axis,
    curves: byAgent
      .filter(([, runs]) => runs.every((run) => totalOf(run) !== null))
      .map(([agent, runs]) => {
        // Few agents report their cost as they go, so it is spread evenly over a run's time.
        const moments = runs.flatMap((run) =>
          (run.hunt?.reports ?? [])
            .filter(({ verdict }) => verdict === 'correct')
            .map(({ atMs }) => (totalOf(run) ?? 0) * (run.durationMs > 0 ? atMs / run.durationMs : 0)),
        )
        const steps = moments.sort((a, b) => a - b).map((x, index) => ({ x, y: (index + 1) / runs.length }))
        const end = { x: Math.max(...runs.map((run) => totalOf(run) ?? 0)), y: steps.at(-1)?.y ?? 0 }
        return { label: agent, color: colorOf(agent), points: [{ x: 0, y: 0 }, ...steps, end] }
      }),
  })
  return [
    curvesBy('Minutes', ({ durationMs }) => durationMs / 60_000),
    curvesBy('Dollars', ({ tokenUsage }) => tokenUsage.estimatedCostUsd),
  ].filter(({ curves }) => curves.length > 0)
}
