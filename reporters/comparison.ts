import type { MergeInput } from '../src/run/merge.js'
import { meansByEval } from '../src/scoring/groups.js'
import type { Report } from '../src/store/report-schema.js'
import { count, listSome } from '../src/text.js'
import { points } from './format.js'
import { plain, renderFindings, section } from './markdown.js'
import { breakdownTables, comparisonTable, leaguesOf, measureTable, spendTable, type Table } from './tables.js'

/** The page of a merge. Single checks are not on it, since a CSV has none. */
export function renderComparison(report: Report, inputs: MergeInput[]): string {
  const { id, evalCount } = report.qaBench.suite
  const tables = [
    ...[inputTable(inputs), comparisonTable(report), spendTable(report), scoreTable(report)],
    ...[...breakdownTables(report), measureTable(report)],
  ]
  return [
    '# QA benchmark comparison\n',
    `${plain(`Suite ${id}, ${count(evalCount, 'eval')}, from ${count(inputs.length, 'input')}.`)}\n`,
    renderFindings(report),
    ...tables.flatMap(section),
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
    ...agents.map((agent) => points(meansByEval(byAgent[agent] ?? []).get(evalId) ?? null)),
  ])
  return { title: 'By eval', rows: [['Eval', ...agents], ...rows] }
}
