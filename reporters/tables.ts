import { meansByEval } from '../src/scoring/groups.js'
import type { HuntSummary } from '../src/store/hunt-summary-schema.js'
import { type Report, trialsOf } from '../src/store/report-schema.js'
import type { AgentSummary, GroupSummary } from '../src/store/summary-schema.js'
import { titleOf } from '../src/store/trial-schema.js'
import { oneLine } from '../src/text.js'
import {
  cellOf,
  dollars,
  duration,
  interval,
  lossesOf,
  orUnknown,
  points,
  probability,
  resultOf,
  tokens,
} from './format.js'
import { HUNT_NOTE, huntAreasTable, huntTotalsTable } from './hunt-tables.js'
import { MODE_NOTE, measureTableOf, modeTable } from './measure-tables.js'

export interface Table {
  title: string
  /** The first row is the header. */
  rows: string[][]
}

/** Agents that may be ranked together, best first. */
export interface League {
  kind: 'Scores' | 'Hunts'
  layer: 'real' | 'deterministic-proxy'
  agents: [name: string, summary: AgentSummary][]
}

export const PROXY_NOTE =
  'deterministic-proxy: calibration agents and scripted models. They show that the harness works, and say nothing about any real agent.'

export function leaguesOf({ summary, reproducibility }: Report): League[] {
  const kinds = [['Scores', summary.byAgent] as const, ['Hunts', summary.huntsByAgent] as const]
  return kinds.flatMap(([kind, byAgent]) =>
    (['real', 'deterministic-proxy'] as const).flatMap((layer) => {
      const agents = Object.entries(byAgent)
        .filter(([agent]) => reproducibility.agents[agent]?.layer === layer)
        .sort(([, a], [, b]) => (a.rank ?? 1e9) - (b.rank ?? 1e9) || (b.qa.mean ?? -1) - (a.qa.mean ?? -1))
      return agents.length > 0 ? [{ kind, layer, agents }] : []
    }),
  )
}

const COLUMNS: Record<string, (summary: AgentSummary) => string | number> = {
  Rank: ({ rank }) => rank ?? 'n/a',
  QA: ({ qa }) => points(qa.mean),
  '95% interval': ({ qa }) => interval(qa.ci95),
  Tok: ({ tokenEfficiency, unknownUsage }) => points(tokenEfficiency.mean) + (unknownUsage > 0 ? '†' : ''),
  Used: ({ totalTokens }) => orUnknown(totalTokens.mean, tokens),
  'Cache R': ({ cachedInputTokens }) => orUnknown(cachedInputTokens.mean, tokens),
  'Cache W': ({ cacheCreationInputTokens }) => orUnknown(cacheCreationInputTokens.mean, tokens),
  Cost: ({ costUsd }) => orUnknown(costUsd.mean, dollars),
  Time: ({ durationMs }) => orUnknown(durationMs.mean, duration),
  Overall: ({ overall, unknownUsage }) => points(overall.mean) + (unknownUsage > 0 ? '†' : ''),
  P: ({ pass }) => pass,
  Part: ({ partial }) => partial,
  F: ({ fail }) => fail,
  Blocked: ({ blocked }) => blocked,
  Unscored: ({ unscored }) => unscored,
  Timeouts: ({ timedOut }) => timedOut,
}

export function agentTables(report: Report): Table[] {
  return leaguesOf(report).map(({ kind, layer, agents }) => ({
    title: `${kind} (${layer})`,
    rows: [
      ['Agent', ...Object.keys(COLUMNS)],
      ...agents.map(([agent, summary]) => [agent, ...Object.values(COLUMNS).map((cell) => String(cell(summary)))]),
    ],
  }))
}

/** The hunts of each layer that has any. */
export function huntsByLayer({ hunts, reproducibility }: Report): [League['layer'], HuntSummary][] {
  return (['real', 'deterministic-proxy'] as const).flatMap((layer): [League['layer'], HuntSummary][] => {
    const isOwn = ({ agent }: { agent: string }): boolean => reproducibility.agents[agent]?.layer === layer
    const [rows, totals] = [hunts.rows.filter(isOwn), hunts.totals.filter(isOwn)]
    return rows.length > 0 ? [[layer, { rows, totals }]] : []
  })
}

export function findingTables(report: Report): Table[] {
  return huntsByLayer(report).map(([layer, hunts]) => huntTotalsTable(hunts, `Findings (${layer})`))
}

export function areaTables(report: Report): Table[] {
  return huntsByLayer(report).map(([layer, hunts]) => huntAreasTable(hunts, `Findings by area (${layer})`))
}

export function tableNotes(report: Report): string[] {
  const { overallQaWeight } = report.qaBench.weighting
  const leagues = leaguesOf(report)
  const agents = leagues.flatMap((league) => league.agents)
  const judged = agents.filter(([, { judgedShare }]) => judgedShare)
  const shares = judged.map(([agent, { judgedShare }]) => `${Math.round((judgedShare ?? 0) * 100)}% for ${agent}`)
  return [
    'QA is the mean over evals, from 0 to 100, with a Student-t interval. A rank drops only where the data shows another agent to be better.',
    `Tok is token efficiency, and Overall is ${overallQaWeight} QA + ${Number((1 - overallQaWeight).toFixed(6))} Tok. Used (without cache reads) to Time are means per trial.`,
    ...(agents.some(([, { unknownUsage }]) => unknownUsage > 0)
      ? ['† Trials with unknown token usage count as 0 in Tok.']
      : []),
    ...(huntsByLayer(report).length > 0 ? [HUNT_NOTE] : []),
    ...(modeTables(report).length > 0 ? [MODE_NOTE] : []),
    judged.length > 0
      ? `Share of the score that the judge (${report.reproducibility.judge?.model ?? 'unknown'}) decided: ${shares.join(', ')}.`
      : 'No part of any score came from a judge.',
    ...(leagues.some(({ layer }) => layer === 'deterministic-proxy') ? [PROXY_NOTE] : []),
  ]
}

/** What follows from the comparisons, for real agents first. */
export function conclusionsOf({ comparisons, reproducibility }: Report, layer: League['layer']): string[] {
  return comparisons.filter(({ a }) => reproducibility.agents[a]?.layer === layer).map(({ conclusion }) => conclusion)
}

export function comparisonTable({ comparisons }: Report): Table {
  const rows = comparisons.map(({ a, b, n, meanDifference, ci95, p, pAdjusted }) => [
    ...[a, b, String(n)],
    ...[points(meanDifference), interval(ci95), probability(p), probability(pAdjusted)],
  ])
  return {
    title: 'Paired differences',
    rows: [['A', 'B', 'Shared evals', 'A minus B', '95% interval', 'p', 'p (Holm)'], ...rows],
  }
}

function agentsOf(report: Report): League['agents'] {
  return leaguesOf(report).flatMap(({ kind, agents }) => (kind === 'Scores' ? agents : []))
}

export function spendTable(report: Report): Table {
  const atLeast = (sum: number | null, isComplete: boolean, format: (sum: number) => string): string =>
    orUnknown(sum, (known) => (isComplete ? '' : 'at least ') + format(known))
  const rows = agentsOf(report).map(([agent, { spend, costPerPassUsd }]) => [
    agent,
    atLeast(spend.totalTokens, spend.tokensComplete, tokens),
    atLeast(spend.costUsd, spend.costComplete, dollars),
    atLeast(costPerPassUsd, spend.costComplete, dollars),
  ])
  return {
    title: 'Spend, failed attempts included',
    rows: [
      ['Agent', 'Tokens', 'Cost', 'Cost per pass'],
      ...rows.filter((row) => row.slice(1).some((cell) => cell !== 'n/a')),
    ],
  }
}

export function measureTable(report: Report): Table {
  return measureTableOf(agentsOf(report))
}

export function modeTables(report: Report): Table[] {
  return (['real', 'deterministic-proxy'] as const)
    .map((layer) => modeTable(report, layer, `What context adds (${layer})`))
    .filter(({ rows }) => rows.length > 1)
}

type Breakdown = [title: string, groups: Report['qaBench']['breakdowns']['byMode'], meanings: Record<string, string>]

export function breakdownsOf({ qaBench: { breakdowns, definitions } }: Report): Breakdown[] {
  return [
    ['Capability', breakdowns.byCapability, definitions.capabilities],
    ['Metric', breakdowns.byMetric, definitions.metrics],
    ['Difficulty', breakdowns.byDifficulty, definitions.difficulties],
    ['Mode', breakdowns.byMode, definitions.modes],
  ]
}

export function breakdownTables(report: Report): Table[] {
  const agents = agentsOf(report).map(([agent]) => agent)
  const cell = (group: GroupSummary | undefined): string => {
    const { n = 0, mean = null, ci95 = null } = group?.qa ?? {}
    return mean === null ? 'n/a' : `${points(mean)} (${ci95 ? `${interval(ci95)}, ` : ''}n=${n})`
  }
  return breakdownsOf(report).map(([kind, groups, meanings]) => ({
    title: `By ${kind.toLowerCase()}`,
    rows: [
      [kind, ...agents, 'Definition'],
      ...Object.entries(meanings)
        .filter(([name]) => name in groups)
        .map(([name, meaning]) => [name, ...agents.map((agent) => cell(groups[name]?.[agent])), meaning]),
    ],
  }))
}

export function evalTable(report: Report): Table {
  const agents = [...new Set(leaguesOf(report).flatMap((league) => league.agents.map(([agent]) => agent)))]
  const rows = Object.entries(report.runsByEval).map(([evalId, byAgent]) => [
    evalId,
    ...agents.map((agent) => {
      const trials = (Object.hasOwn(byAgent, agent) && byAgent[agent]) || []
      const score = meansByEval(trials).get(evalId)
      return score === undefined ? cellOf(trials) : `${points(score)} ${cellOf(trials)}`
    }),
  ])
  return { title: 'By eval', rows: [['Eval', ...agents], ...rows] }
}

export function lossTable(report: Report): Table {
  const rows = trialsOf(report)
    .filter(({ score }) => score !== 1)
    .map((trial) => [
      ...[trial.caseId, titleOf(trial), resultOf(trial), points(trial.score)],
      oneLine(lossesOf(trial).join('; '), 1000),
    ])
  return { title: 'Where points were lost', rows: [['Case', 'Trial', 'Result', 'Score', 'Why'], ...rows] }
}
