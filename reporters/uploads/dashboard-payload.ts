import type { Settings } from '../../src/config/schema.js'
import { verdictOf } from '../../src/scoring/score.js'
import { type RatedTrial, type Report, trialsOf } from '../../src/store/report-schema.js'
import type { AgentSummary } from '../../src/store/summary-schema.js'
import { duration, orUnknown, tokens } from '../format.js'
import { renderTable } from '../markdown.js'
import { type League, leaguesOf } from '../tables.js'

export interface DashboardPayload {
  runName: string
  durationMs: number
  runMetadata: Record<string, unknown>
  results: Record<string, unknown>[]
}

interface Row extends Pick<AgentSummary, 'pass' | 'partial' | 'fail' | 'blocked' | 'unscored'> {
  agent: string
  agentDisplayName: string
  agentModel: string | null
  layer: League['layer']
  kind: League['kind']
  total: number
  scored: number
  qaAvg: number
  tokenAvg: number
  tokenUsage: number | null
  tokenUsageText: string
  cacheReadTokens: number | null
  cacheReadTokensText: string
  cacheCreationTokens: number | null
  cacheCreationTokensText: string
  timeMs: number
  timeText: string
  totalTimeMs: number
  totalTimeText: string
  overallScore: number
}

const COLUMNS = {
  Agent: 'agentDisplayName',
  QA: 'qaAvg',
  Tok: 'tokenAvg',
  Used: 'tokenUsageText',
  'Cache R': 'cacheReadTokensText',
  'Cache W': 'cacheCreationTokensText',
  Time: 'totalTimeText',
  Overall: 'overallScore',
  P: 'pass',
  Part: 'partial',
  F: 'fail',
} as const satisfies Record<string, keyof Row>

const LONGEST_LOG = 4000
const TYPE = 'agent-score-summary'

/** Summaries only: no prompt, output, file name or path is sent. */
export function dashboardPayload(report: Report, settings: Settings): DashboardPayload {
  const { runId, qaBench, diagnostics } = report
  const { sandbox, settings: _, ...reproducibility } = report.reproducibility
  const rows = rowsOf(report)
  const table = renderTable([
    Object.keys(COLUMNS),
    ...rows.map((row) => Object.values(COLUMNS).map((field) => String(row[field]))),
  ])
  const { overallQaWeight } = qaBench.weighting

  return {
    runName: settings.supatestEvalDashboardRunName.replaceAll('{run_id}', () => runId),
    durationMs: rows.reduce((sum, { totalTimeMs }) => sum + totalTimeMs, 0),
    runMetadata: {
      benchmarkRunId: runId,
      evalIds: Object.keys(qaBench.evals),
      evalSelection: {
        requested: settings.evalIds.join(),
        extra: settings.extraEvalIds,
        limit: settings.evalLimit === 'all' ? null : settings.evalLimit,
        offset: settings.evalOffset,
      },
      agents: [...new Set(rows.map(({ agent }) => agent))],
      benchmarkAgents: Object.keys(reproducibility.agents),
      agentModels: Object.fromEntries(rows.map(({ agent, agentModel }) => [agent, agentModel])),
      toolPolicy: reproducibility.toolPolicy,
      reproducibility: { ...reproducibility, sandbox: { kind: sandbox.kind, sealed: sandbox.sealed } },
      diagnostics: { failureTaxonomy: diagnostics.failureTaxonomy },
      qaBench,
      parallelism: settings.parallelism,
      timeoutSeconds: settings.timeoutSeconds,
      overallScoring: { qaWeight: overallQaWeight, tokenUsageWeight: Number((1 - overallQaWeight).toFixed(6)) },
      scoreSummaryMarkdown: table,
      scoreSummary: { columns: Object.keys(COLUMNS), rows },
    },
    results: rows.map((row) => {
      const { agent, agentDisplayName, agentModel, layer, overallScore } = row
      const figures = Object.entries(COLUMNS).slice(1)
      return {
        evalId: `summary:${agent.replace(/[^\w.-]+/g, '-')}${row.kind === 'Hunts' ? ':hunts' : ''}`,
        evalName: agentDisplayName,
        evalCategory: 'Agent Summary',
        evalDescription: figures.map(([title, field]) => `${title} ${row[field]}`).join(' | '),
        evalMetadata: { type: TYPE, agent, agentDisplayName, agentModel, layer },
        result: verdictOf(overallScore / 100),
        score: overallScore,
        durationMs: row.timeMs,
        logs: table.slice(0, LONGEST_LOG),
        metadata: { benchmarkRunId: runId, type: TYPE, scoreSummary: row, scoreSummaryMarkdown: table },
      }
    }),
  }
}

/** The dashboard knows no layers and no unknown score. So proxies go only alone, and an agent without a score not at all. */
function rowsOf(report: Report): Row[] {
  const leagues = leaguesOf(report)
  const real = leagues.filter(({ layer }) => layer === 'real')
  const trials = trialsOf(report)
  return (real.length > 0 ? real : leagues).flatMap(({ kind, layer, agents }) =>
    agents
      .filter(([, { qa }]) => qa.n > 0)
      .map(([agent, summary]) => {
        const isHunt = ({ evalId }: RatedTrial): boolean => report.qaBench.evals[evalId]?.mode === 'hunt'
        const own = trials.filter((trial) => trial.agent === agent && isHunt(trial) === (kind === 'Hunts'))
        const agentModel = report.reproducibility.agents[agent]?.model ?? null
        const agentDisplayName = [
          agentModel ? `${agent.replace(`:${agentModel}`, '')} [${agentModel}]` : agent,
          ...(kind === 'Hunts' ? ['(hunts)'] : []),
          ...(layer === 'real' ? [] : [`(${layer})`]),
        ].join(' ')
        return { agent, agentDisplayName, agentModel, layer, kind, ...figuresOf(summary, own) }
      }),
  )
}

/** The dashboard's token figures are sums over the run. */
function figuresOf(summary: AgentSummary, trials: RatedTrial[]): Omit<Row, `agent${string}` | 'layer' | 'kind'> {
  const { pass, partial, fail, blocked, unscored } = summary
  const percent = (share: number | null): number => Number(((share ?? 0) * 100).toFixed(1))
  const sum = (bucket: 'totalTokens' | 'cachedInputTokens' | 'cacheCreationInputTokens'): number | null => {
    const known = trials.flatMap(({ tokenUsage }) => tokenUsage[bucket] ?? [])
    return known.length > 0 ? known.reduce((total, amount) => total + amount) : null
  }
  const [used, read, written] = [sum('totalTokens'), sum('cachedInputTokens'), sum('cacheCreationInputTokens')]
  const totalTimeMs = Math.round(trials.reduce((total, { durationMs }) => total + durationMs, 0))
  const timeMs = Math.round(summary.durationMs.mean ?? 0)
  return {
    ...{ total: trials.length, scored: pass + partial + fail, pass, partial, fail, blocked, unscored },
    qaAvg: percent(summary.qa.mean),
    tokenAvg: percent(summary.tokenEfficiency.mean),
    overallScore: percent(summary.overall.mean),
    ...{ tokenUsage: used, tokenUsageText: orUnknown(used, tokens) },
    ...{ cacheReadTokens: read, cacheReadTokensText: orUnknown(read, tokens) },
    ...{ cacheCreationTokens: written, cacheCreationTokensText: orUnknown(written, tokens) },
    ...{ timeMs, timeText: duration(timeMs), totalTimeMs, totalTimeText: duration(totalTimeMs) },
  }
}
