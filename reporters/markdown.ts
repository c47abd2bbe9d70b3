import { markdownTable } from 'markdown-table'
import { mean } from '../src/scoring/statistics.js'
import type { Report } from '../src/store/report-schema.js'
import { type TrialRecord, titleOf } from '../src/store/trial-schema.js'
import { count, oneLine } from '../src/text.js'
import { agentTables, interval, lossesOf, points, tableNotes } from './format.js'

export function renderMarkdown(report: Report): string {
  const { runId, qaBench, reproducibility, diagnostics } = report
  const { git, sandbox, node, platform } = reproducibility
  const facts = [
    `Suite ${qaBench.suite.id}, ${count(qaBench.suite.evalCount, 'eval')}`,
    sandbox.sealed ? 'sealed with bubblewrap' : 'unsealed',
    `Node ${node} on ${platform}`,
    ...(git ? [`commit ${git.sha.slice(0, 10)}${git.dirty ? ' with uncommitted changes' : ''}`] : []),
  ]
  const blocks = [
    `# ${plain(`QA benchmark run ${runId}`)}`,
    plain(`${facts.join('; ')}.`),
    ...diagnostics.warnings.map((warning) => `> ${plain(warning)}`),
    ...agentTables(report).flatMap(({ title, rows }) => section(title, rows)),
    ...tableNotes(report),
    ...section('Paired differences', comparisonRows(report)),
    ...section('By eval', evalRows(report)),
    ...section('Where points were lost', lossRows(report)),
  ]
  return `${blocks.join('\n\n')}\n`
}

function section(title: string, rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(plain))
  return rows.length > 1
    ? [`## ${title}`, markdownTable(cells, { alignDelimiters: cells.flat().every(({ length }) => length < 60) })]
    : []
}

/** Text from agents and users must not become markup, a link or another cell. */
function plain(text: string): string {
  return oneLine(text)
    .replace(/[\\`*[\]|~$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/[&<>]/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[character] ?? character)
}

function comparisonRows({ comparisons }: Report): string[][] {
  const probability = (p: number | null): string => (p === null ? 'n/a' : p < 0.001 ? 'under 0.001' : p.toFixed(3))
  return [
    ['A', 'B', 'Shared evals', 'A minus B', '95% interval', 'p (Holm)'],
    ...comparisons.map(({ a, b, n, meanDifference, ci95, pAdjusted }) => [
      ...[a, b, String(n)],
      ...[points(meanDifference), interval(ci95), probability(pAdjusted)],
    ]),
  ]
}

function evalRows({ runsByEval }: Report): string[][] {
  const agents = [...new Set(Object.values(runsByEval).flatMap(Object.keys))]
  const rows = Object.entries(runsByEval).map(([evalId, byAgent]) => [
    evalId,
    ...agents.map((agent) => cellOf(byAgent[agent] ?? [])),
  ])
  return [['Eval', ...agents], ...rows]
}

function cellOf(trials: TrialRecord[]): string {
  const scores = trials.flatMap(({ score }) => score ?? [])
  const results = [...new Set(trials.map(({ result }) => result))].map((result) =>
    trials.length === 1 ? result : `${trials.filter((trial) => trial.result === result).length} ${result}`,
  )
  return [...(scores.length > 0 ? [points(mean(scores))] : []), results.join(', ')].join(trials.length > 1 ? ': ' : ' ')
}

function lossRows({ runsByEval }: Report): string[][] {
  const trials = Object.values(runsByEval).flatMap((byAgent) => Object.values(byAgent).flat())
  const rows = trials
    .filter(({ score }) => score !== 1)
    .map((trial) => [
      trial.caseId,
      titleOf(trial),
      trial.result,
      points(trial.score),
      oneLine(lossesOf(trial).join('; '), 1000),
    ])
  return [['Case', 'Trial', 'Result', 'Score', 'Why'], ...rows]
}
