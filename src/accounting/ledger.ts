import type { Settings } from '../config/schema.js'
import type { Observation, TokenUsage } from '../store/observation-schema.js'

export interface Refusal {
  cause: 'auth' | 'quota' | 'spend-cap'
  reason: string
}

const AUTH_FAILURES_IN_A_ROW = 3
const SILENCES_IN_A_ROW = 3

/** Keeps a run's spend and its agents' outages, and decides whether another launch may start. */
export class Ledger {
  private tokens = 0
  private costUsd = 0
  private readonly authFailures = new Map<string, number>()
  private readonly silences = new Map<string, number>()
  private readonly stopped = new Map<string, Refusal>()
  private readonly announced = new Set<string>()

  constructor(
    private readonly caps: Pick<Settings, 'maxCostUsd' | 'maxTokens'>,
    private readonly announce: (reason: string) => void,
  ) {}

  get hasStoppedAnything(): boolean {
    return this.announced.size > 0
  }

  addSpend({ totalTokens, estimatedCostUsd }: TokenUsage): void {
    this.tokens += totalTokens ?? 0
    this.costUsd += estimatedCostUsd ?? 0
  }

  record(agent: string, { outcome, tokenUsage: usage }: Observation, exitCode: number | null): void {
    this.addSpend(usage)
    const outage = outcome.kind === 'outage' ? outcome : undefined
    const failures =
      outage?.cause === 'auth' || outage?.cause === 'not-found' ? (this.authFailures.get(agent) ?? 0) + 1 : 0
    this.authFailures.set(agent, failures)

    if (outage?.cause === 'quota') this.stop(agent, 'quota', `its quota is used up (${outage.message})`)
    if (outage && failures >= AUTH_FAILURES_IN_A_ROW) {
      this.stop(
        agent,
        'auth',
        `its ${outage.cause === 'auth' ? 'credential' : 'model'} was refused ${failures} times in a row (${outage.message})`,
      )
    }
    // A cap that cannot see what an agent spends would protect nobody. After a kill or a crash, silence is normal, but not every time.
    const unheld =
      (this.caps.maxCostUsd !== undefined && usage.estimatedCostUsd === null && 'cost, so BENCHMARK_MAX_COST_USD') ||
      (this.caps.maxTokens !== undefined && usage.totalTokens === null && 'token count, so BENCHMARK_MAX_TOKENS')
    if (outage) return
    const silences = unheld ? (this.silences.get(agent) ?? 0) + 1 : 0
    this.silences.set(agent, silences)
    if (unheld && (exitCode === 0 || silences >= SILENCES_IN_A_ROW)) {
      this.stop(agent, 'spend-cap', `a trial gave no ${unheld} cannot be held`)
    }
  }

  refusalOf(agent: string): Refusal | null {
    const refusal = this.stopped.get(agent) ?? this.reachedCap()
    if (refusal && !this.announced.has(refusal.reason)) {
      this.announced.add(refusal.reason)
      this.announce(refusal.reason)
    }
    return refusal
  }

  private stop(agent: string, cause: Refusal['cause'], why: string): void {
    if (!this.stopped.has(agent)) this.stopped.set(agent, { cause, reason: `${agent} was stopped: ${why}` })
  }

  private reachedCap(): Refusal | null {
    const { maxCostUsd = Number.POSITIVE_INFINITY, maxTokens = Number.POSITIVE_INFINITY } = this.caps
    // Ten costs of 0.1 add up to just under 1.
    const cap =
      this.costUsd >= maxCostUsd - 1e-9 ? `COST_USD=${maxCostUsd}` : this.tokens >= maxTokens && `TOKENS=${maxTokens}`
    return cap ? { cause: 'spend-cap', reason: `the run has reached BENCHMARK_MAX_${cap}` } : null
  }
}
