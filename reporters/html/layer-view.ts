import { groupBy } from '../../src/groups.js'
import { meansByEval } from '../../src/scoring/groups.js'
import { verdictOf } from '../../src/scoring/score.js'
import { clip } from '../../src/scoring/statistics.js'
import type { RatedTrial, Report } from '../../src/store/report-schema.js'
import { cellOf } from '../format.js'
import { HUNT_NOTE, huntAreasTable, huntTotalsTable } from '../hunt-tables.js'
import { MODE_NOTE, modeTable } from '../measure-tables.js'
import {
  agentTables,
  breakdownsOf,
  comparisonTable,
  huntsByLayer,
  type League,
  leaguesOf,
  measureTable,
  PROXY_NOTE,
  spendTable,
  tableNotes,
} from '../tables.js'
import { headlineOf } from './headline.js'
import { huntCurvesOf } from './hunt-curves.js'
import type { Estimate, Grid, HeatMap, LayerView, Standing, TextTable } from './page-data.js'
import { tradeOffsOf } from './trade-offs.js'

/** All that the page shows of one layer. No figure of the other layer gets into it. */
export function layerViewOf(whole: Report, layer: League['layer'], everyTrial: RatedTrial[]): LayerView {
  const trials = everyTrial.filter((trial) => trial.layer === layer)
  const report = narrowed(whole, layer)
  const leagues = leaguesOf(report)
  const ranked = leagues.flatMap(({ agents }) => agents.map(([agent]) => agent))
  const agents = [...new Set([...ranked, ...trials.map(({ agent }) => agent)])]
  const colorOf = (agent: string): number => agents.indexOf(agent)
  const isHunt = ({ evalId }: RatedTrial): boolean => report.qaBench.evals[evalId]?.mode === 'hunt'
  const tables = agentTables(report)
  const paired = comparisonTable(report)
  const hunts = huntsByLayer(report)[0]?.[1]
  const modes = modeTable(report, layer, 'What context adds')
  const ofHunts = { ...report, summary: { byAgent: report.summary.huntsByAgent, huntsByAgent: {} } }

  return {
    proxyNote: layer === 'real' ? undefined : PROXY_NOTE,
    ...headlineOf(leagues, report.comparisons),
    leagues: leagues.map((league, index) => ({
      title: league.kind === 'Hunts' ? 'Bug hunts' : 'Leaderboard',
      standings: standingsOf(league, colorOf),
      table: withJudgedShare(tables[index] ?? { title: '', rows: [] }, league),
      tradeOffs: tradeOffsOf(
        league,
        trials.filter((trial) => isHunt(trial) === (league.kind === 'Hunts')),
        colorOf,
      ),
    })),
    hunts: hunts && {
      totals: huntTotalsTable(hunts, 'Findings'),
      areas: huntAreasTable(hunts, 'By area'),
      note: HUNT_NOTE,
      curves: huntCurvesOf(trials, colorOf),
    },
    modes: modes.rows.length > 1 ? { table: modes, note: MODE_NOTE } : undefined,
    notes: tableNotes(report).filter((note) => ![PROXY_NOTE, HUNT_NOTE, MODE_NOTE].includes(note)),
    differences: differencesOf(report, colorOf),
    comparisons: withColumn(paired, 'What follows', (index) => report.comparisons[index]?.conclusion),
    heatMaps: heatMapsOf(report, leagues.find(({ kind }) => kind === 'Scores')?.agents.map(([agent]) => agent) ?? []),
    grid: gridOf(report, agents, trials, new Map(everyTrial.map((trial, index) => [trial, index]))),
    measures: [
      ...[spendTable(report), measureTable(report)],
      ...[spendTable(ofHunts), measureTable(ofHunts)].map(({ title, rows }) => ({ title: `Hunts: ${title}`, rows })),
    ].filter(({ rows }) => rows.length > 1),
  }
}

function narrowed(report: Report, layer: League['layer']): Report {
  const agents = new Map(Object.entries(report.reproducibility.agents).filter(([, agent]) => agent.layer === layer))
  return {
    ...report,
    reproducibility: { ...report.reproducibility, agents: Object.fromEntries(agents) },
    comparisons: report.comparisons.filter(({ a }) => agents.has(a)),
  }
}

function standingsOf({ agents }: League, colorOf: (agent: string) => number): Standing[] {
  return agents.map(([agent, { rank, qa }]) => {
    const isTied = agents.filter(([, other]) => other.rank === rank).length > 1
    const place = rank === null ? '–' : `${isTied ? '=' : ''}${rank}`
    return { label: agent, rank: place, mean: qa.mean, ci95: qa.ci95, color: colorOf(agent) }
  })
}

function withJudgedShare(table: TextTable, { agents }: League): TextTable {
  return withColumn(table, 'Judge', (index) => {
    const share = agents[index]?.[1].judgedShare ?? null
    return share === null ? undefined : `${Math.round(share * 100)}%`
  })
}

function withColumn({ title, rows }: TextTable, header: string, cell: (row: number) => string | undefined): TextTable {
  return { title, rows: rows.map((row, index) => [...row, index === 0 ? header : (cell(index - 1) ?? 'n/a')]) }
}

/** Each with the agent that is ahead first, and in colour only where that agent is shown to lead. */
function differencesOf({ comparisons }: Report, colorOf: (agent: string) => number): Estimate[] {
  return comparisons.flatMap(({ a, b, meanDifference, ci95, leader }): Estimate[] => {
    if (meanDifference === null) return []
    const [range, color] = [clip(ci95, -1, 1), leader === null ? undefined : colorOf(leader)]
    return meanDifference >= 0
      ? [{ label: `${a} − ${b}`, mean: meanDifference, ci95: range, color }]
      : [{ label: `${b} − ${a}`, mean: -meanDifference, ci95: range && [-range[1], -range[0]], color }]
  })
}

function heatMapsOf(report: Report, agents: string[]): HeatMap[] {
  const maps = breakdownsOf(report).map(([title, groups, meanings]) => {
    const rows = Object.entries(meanings).map(([name, definition]) => {
      const byAgent = new Map(Object.entries(groups[name] ?? {}))
      const cells = agents.map((agent) => {
        const { n = 0, mean = null, ci95 = null } = byAgent.get(agent)?.qa ?? {}
        return { n, mean, ci95 }
      })
      return { name, definition, cells }
    })
    return { title, agents, rows: rows.filter(({ cells }) => cells.some(({ n }) => n > 0)) }
  })
  return maps.filter(({ rows }) => rows.length > 0)
}

function gridOf(report: Report, agents: string[], trials: RatedTrial[], indexes: Map<RatedTrial, number>): Grid {
  const labels = new Map(Object.entries(report.qaBench.evals))
  const rows = [...groupBy(trials, ({ evalId }) => evalId)].map(([evalId, ofEval]) => {
    const { name = evalId, capability = '', difficulty = '' } = labels.get(evalId) ?? {}
    const cells = agents.map((agent) => {
      const own = ofEval.filter((trial) => trial.agent === agent)
      const score = meansByEval(own).get(evalId) ?? null
      return {
        score,
        text: cellOf(own),
        tone: score === null ? (own[0]?.result ?? 'unscored') : verdictOf(score),
        trials: own.flatMap((trial) => indexes.get(trial) ?? []),
      }
    })
    return { evalId, name, capability, difficulty, cells }
  })
  return { agents, rows }
}
