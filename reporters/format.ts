import type { AgentSummary, Report } from '../src/store/report-schema.js'
import type { TrialRecord } from '../src/store/trial-schema.js'

export const PROXY_NOTE =
  'deterministic-proxy: calibration agents and scripted models. They show that the harness works, and say nothing about any real agent.'

export const INTERVAL_NOTE =
  'QA is the mean over evals, from 0 to 100. Its interval is a Student-t interval over per-eval means.'

const SPEND_NOTE =
  'Tokens (without cache reads) and cost are sums over all launches. A + marks a sum that lacks some of them.'

export function points(score: number | null): string {
  return score === null ? 'n/a' : (score * 100).toFixed(1)
}

export function interval(bounds: readonly [number, number] | null): string {
  return bounds ? bounds.map(points).join(' to ') : 'n/a'
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)}ms`
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)}s`
  const seconds = Math.round(milliseconds / 1000)
  const twoDigits = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0')
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${twoDigits(seconds)}s`
  return `${Math.floor(seconds / 3600)}h ${twoDigits(seconds / 60)}m`
}

export function tokens(amount: number): string {
  return new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 })
    .format(amount)
    .replace('K', 'k')
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`
}

function lowerBound(sum: number | null, isComplete: boolean, format: (sum: number) => string): string {
  return sum === null ? 'n/a' : format(sum) + (isComplete ? '' : '+')
}

export interface AgentTable {
  title: string
  /** The first row is the header. */
  rows: string[][]
}

/** One table for each layer, and others for hunts: results that must not be ranked together never share one. */
export function agentTables({ summary, reproducibility }: Report): AgentTable[] {
  const header = [
    'Agent',
    'QA',
    '95% interval',
    'Evals',
    'Pass',
    'Partial',
    'Fail',
    'Blocked',
    'Unscored',
    'Timeouts',
    'Tokens',
    'Cost',
  ]
  const row = ([agent, { qa, pass, partial, fail, blocked, unscored, timedOut, spend }]: [
    string,
    AgentSummary,
  ]): string[] => [
    ...[agent, points(qa.mean), interval(qa.ci95)],
    ...[qa.n, pass, partial, fail, blocked, unscored, timedOut].map(String),
    lowerBound(spend.totalTokens, spend.tokensComplete, tokens),
    lowerBound(spend.costUsd, spend.costComplete, dollars),
  ]
  return Object.entries({ Scores: summary.byAgent, Hunts: summary.huntsByAgent }).flatMap(([kind, byAgent]) =>
    (['real', 'deterministic-proxy'] as const).flatMap((layer) => {
      const agents = Object.entries(byAgent)
        .filter(([agent]) => reproducibility.agents[agent]?.layer === layer)
        .sort(([, a], [, b]) => (b.qa.mean ?? -1) - (a.qa.mean ?? -1))
      return agents.length > 0 ? [{ title: `${kind} (${layer})`, rows: [header, ...agents.map(row)] }] : []
    }),
  )
}

export function tableNotes({ reproducibility, summary }: Report): string[] {
  const hasSpend = Object.values(summary.byAgent).some(
    ({ spend }) => spend.totalTokens !== null || spend.costUsd !== null,
  )
  const hasProxy = Object.values(reproducibility.agents).some(({ layer }) => layer === 'deterministic-proxy')
  return [INTERVAL_NOTE, ...(hasSpend ? [SPEND_NOTE] : []), ...(hasProxy ? [PROXY_NOTE] : [])]
}

/** What cost a trial its points, the decisive things first. */
export function lossesOf({ reason, exitCode, guards, checks }: TrialRecord): string[] {
  return [
    ...(reason ? [reason] : []),
    ...(exitCode ? [`the agent exited with status ${exitCode}`] : []),
    ...guards
      .filter(({ tripped }) => tripped)
      .map((guard) => `${guard.id} caps at ${points(guard.cap)}: ${guard.reason}`),
    ...checks.filter(({ score }) => score < 1).map((check) => `${check.id}: ${check.reason}`),
  ]
}
