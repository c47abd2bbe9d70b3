import { slugOf } from '../catalog/hunt-terms.js'
import { InputError } from '../errors.js'
import { groupBy } from '../groups.js'
import { totalsOf } from '../scoring/hunt-summary.js'
import type { HuntRow, HuntSummary, HuntTotal } from '../store/hunt-summary-schema.js'
import type { Report } from '../store/report-schema.js'
import { listSome } from '../text.js'

export interface AreaInput {
  name: string
  rows: HuntRow[]
}

export interface AreaComparison extends HuntSummary {
  /** Everybody's totals over only the areas that the runs have in common with the files. */
  sharedTotals: HuntTotal[]
  warnings: string[]
}

/** Sets the real agents of some runs beside per-area results from elsewhere. */
export function compareAreas(inputs: AreaInput[], report: Report | undefined): AreaComparison {
  const imported = inputs.flatMap(({ name, rows }) => rows.map((row) => ({ row, name })))
  const keyOf = ({ app, area, agent, effort }: HuntRow): string => [app, area, agent, effort].join('\n')
  for (const [{ row, name }, second] of groupBy(imported, (each) => keyOf(each.row)).values()) {
    if (second)
      throw new InputError(
        `${name} and ${second.name} both have ${row.agent} in ${row.area} at ${row.effort}. Leave one out.`,
      )
  }
  const published = imported.map(({ row }) => row)
  const everyOwn = report?.hunts.rows ?? []
  const real = everyOwn.filter(({ agent }) => report?.reproducibility.agents[agent]?.layer === 'real')
  const own = real.map((row) => ({
    ...row,
    agent: published.some(({ agent }) => agent === row.agent) ? `${row.agent} [own run]` : row.agent,
    ...namesOfCounterpart(row, published),
  }))

  const hasArea = (rows: HuntRow[], { app, area }: HuntRow): boolean =>
    rows.some((row) => row.app === app && row.area === area)
  const rows = [...published, ...own]
  const shared = rows.filter((row) => hasArea(own, row) && hasArea(published, row))
  const uneven = [...groupBy(shared, ({ area }) => area)].filter(
    ([, some]) => groupBy(some, ({ bugs }) => String(bugs)).size > 1,
  )
  const warnings = [
    real.length < everyOwn.length && 'Calibration agents and scripted models are not set beside the imported results.',
    own.length > 0 &&
      'The imported results had their own judge, app version and web access, which the file does not record.',
    own.length > 0 && shared.length === 0 && 'The runs have no area in common with the imported results.',
    uneven.length > 0 && `The number of labels differs in ${listSome(uneven.map(([area]) => area))}.`,
  ].filter((warning) => warning !== false)
  return { rows, totals: totalsOf(rows), sharedTotals: totalsOf(shared), warnings }
}

/** A file may shorten an area's name: "Notifications and watching" is its "Notifications". */
function namesOfCounterpart(own: HuntRow, published: HuntRow[]): Partial<HuntRow> {
  const wordsOf = (name: string): string[] =>
    slugOf(name)
      .split('-')
      .filter((word) => word !== 'and')
  const areas = [
    ...groupBy(
      published.filter(({ app }) => slugOf(app) === slugOf(own.app)),
      ({ area }) => area,
    ).values(),
  ].map(([first]) => first)
  const within = areas.filter(({ area }) => wordsOf(area).every((word) => wordsOf(own.area).includes(word)))
  const found =
    within.find(({ area }) => wordsOf(area).length === wordsOf(own.area).length) ??
    (within.length === 1 ? within[0] : undefined)
  return found ? { app: found.app, area: found.area } : {}
}
