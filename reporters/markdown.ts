import { markdownTable } from 'markdown-table'
import type { Report } from '../src/store/report-schema.js'
import { count, oneLine } from '../src/text.js'
import {
  agentTables,
  areaTables,
  breakdownTables,
  comparisonTable,
  conclusionsOf,
  evalTable,
  findingTables,
  lossTable,
  measureTable,
  modeTables,
  spendTable,
  type Table,
  tableNotes,
} from './tables.js'

export function renderMarkdown(report: Report): string {
  const tables = [
    ...[comparisonTable(report), spendTable(report), evalTable(report), ...areaTables(report)],
    ...[...breakdownTables(report), measureTable(report), lossTable(report)],
  ]
  return [renderOverview(report), ...tables.flatMap(section)].join('\n')
}

/** The leaderboard and what follows from it. Its length does not grow with the number of trials. */
export function renderOverview(report: Report): string {
  const { runId, qaBench, reproducibility } = report
  const { git, sandbox, node, platform } = reproducibility
  const facts = [
    `Suite ${qaBench.suite.id}, ${count(qaBench.suite.evalCount, 'eval')}`,
    sandbox.sealed ? 'sealed with bubblewrap' : 'unsealed',
    `Node ${node} on ${platform}`,
    ...(git ? [`commit ${git.sha.slice(0, 10)}${git.dirty ? ' with uncommitted changes' : ''}`] : []),
  ]
  return [
    `# ${plain(`QA benchmark run ${runId}`)}\n`,
    `${plain(`${facts.join('; ')}.`)}\n`,
    renderFindings(report),
  ].join('\n')
}

export function renderFindings(report: Report): string {
  const { diagnostics, gates } = report
  const proxyConclusions = conclusionsOf(report, 'deterministic-proxy').map((line) => `(deterministic-proxy) ${line}`)
  return [
    ...diagnostics.warnings.map((warning) => `> ${plain(warning)}\n`),
    ...[...agentTables(report), ...findingTables(report), ...modeTables(report)].flatMap(section),
    ...tableNotes(report).map((note) => `${plain(note)}\n`),
    ...list('What follows', [...conclusionsOf(report, 'real'), ...proxyConclusions]),
    ...list(
      'Gates',
      gates.map(({ status, message }) => `${status}: ${message}`),
    ),
  ].join('\n')
}

function list(title: string, items: string[]): string[] {
  return items.length > 0 ? [`## ${title}\n`, items.map((item) => `- ${plain(item)}\n`).join('')] : []
}

export function section({ title, rows }: Table): string[] {
  return rows.length > 1 ? [`## ${title}\n`, `${renderTable(rows)}\n`] : []
}

export function renderTable(rows: string[][]): string {
  const cells = rows.map((row) => row.map(plain))
  return markdownTable(cells, { alignDelimiters: cells.flat().every(({ length }) => length < 60) })
}

/** Text from agents and users must not become markup, a link or another cell. */
export function plain(text: string): string {
  return oneLine(text)
    .replace(/[\\`*[\]|~$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[character] ?? character)
}
