import type { AreaComparison } from '../src/run/merge-areas.js'
import type { MergeInput } from '../src/run/merge-input.js'
import { meansByEval } from '../src/scoring/groups.js'
import type { Report } from '../src/store/report-schema.js'
import { count, listSome } from '../src/text.js'
import { points } from './format.js'
import { HUNT_NOTE, huntAreasTable, huntTotalsTable } from './hunt-tables.js'
import { plain, renderFindings, section } from './markdown.js'
import {
  areaTables,
  breakdownTables,
  comparisonTable,
  leaguesOf,
  measureTable,
  spendTable,
  type Table,
} from './tables.js'

/** The page of a merge. Single checks are not on it, since a CSV has none. */
export function renderComparison(report: Report, inputs: MergeInput[]): string {
  const { id, evalCount } = report.qaBench.suite
  const tables = [
    ...[inputTable(inputs), comparisonTable(report), spendTable(report), scoreTable(report), ...areaTables(report)],
    ...[...breakdownTables(report), measureTable(report)],
  ]
  return [
    '# QA benchmark comparison\n',
    `${plain(`Suite ${id}, ${count(evalCount, 'eval')}, from ${count(inputs.length, 'input')}.`)}\n`,
    renderFindings(report),
    ...tables.flatMap(section),
  ].join('\n')
}

export function areaTotalsTables({ totals, sharedTotals }: AreaComparison): Table[] {
  return [
    huntTotalsTable({ totals: sharedTotals }, 'Hunts beside imported results, on the areas in common'),
    huntTotalsTable({ totals }, 'Hunts with imported results, each over all of its areas'),
  ].filter(({ rows }) => rows.length > 1)
}

/** The part of a merge's page that has per-area results from elsewhere. */
export function renderAreaComparison(comparison: AreaComparison): string {
  return [
    ...areaTotalsTables(comparison).flatMap(section),
    ...comparison.warnings.map((warning) => `> ${plain(warning)}\n`),
    `${plain(HUNT_NOTE)}\n`,
    ...section(huntAreasTable(comparison, 'Hunts with imported results, by area')),
  ].join('\n')
}

function inputTable(inputs: MergeInput[]): Table {
  const rows = inputs.map(({ name, entries, run }) => [
    name,
    listSome([...new Set(entries.map(({ runId }) => runId))]),
    listSome([...new Set(entries.map(({ trial }) => trial.agent))]),
    String(entries.length),
    run?.reproducibility.git?.sha.slice(0, 10) ?? 'n/a',
  ])
  return { title: 'Inputs', rows: [['Input', 'Run', 'Agents', 'Trials', 'Commit'], ...rows] }
}

function scoreTable(report: Report): Table {
  const agents = [...new Set(leaguesOf(report).flatMap((league) => league.agents.map(([agent]) => agent)))]
  const rows = Object.entries(report.runsByEval).map(([evalId, byAgent]) => [
    evalId,
    ...agents.map((agent) =>
      points(meansByEval((Object.hasOwn(byAgent, agent) && byAgent[agent]) || []).get(evalId) ?? null),
    ),
  ])
  return { title: 'By eval', rows: [['Eval', ...agents], ...rows] }
}
