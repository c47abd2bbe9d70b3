import { z } from 'zod'
import type { Account, StreamEnd, StreamReader } from './adapter.js'
import { type AgentEvent, type AgentOutcome, agentEventSchema, OUTAGE_CAUSES, type Usage } from './events.js'
import { readerOpenedBy } from './generic/known-streams.js'
import { NO_BUCKETS } from './generic/usage-fields.js'
import { footerIn, UsageFooter } from './generic/usage-footer.js'
import { readSidecar } from './generic/usage-sidecar.js'
import { tokensIn, UsageTally } from './generic/usage-tally.js'

/** A wrapper or a hook may print a few objects before a known CLI starts. Later on, its events are only quoted. */
const OPENING_LINES = 20

const outageSchema = z.object({ cause: z.enum(OUTAGE_CAUSES), message: z.string().optional() })

/** Reads a custom command, whose output may be anything. */
export function createGenericReader(): StreamReader {
  return new GenericReader()
}

class GenericReader implements StreamReader {
  private readonly tally = new UsageTally()
  private readonly footer = new UsageFooter()
  private known: StreamReader | undefined
  private openingLinesLeft = OPENING_LINES
  private outage: AgentOutcome | undefined

  read(line: Record<string, unknown>): AgentEvent[] {
    this.readText('')
    if (line.type === 'outage') {
      const { cause, message = cause } = outageSchema.parse(line)
      this.outage = { kind: 'outage', cause, message }
      return []
    }
    this.tally.add(line)
    if (this.openingLinesLeft-- > 0) this.known ??= readerOpenedBy(line)
    if (this.known) return this.known.read(line)

    const event = agentEventSchema.safeParse(line)
    if (!event.success) return []
    this.openingLinesLeft = 0
    return [event.data]
  }

  readText(line: string): void {
    // An agent that goes on after an outage has recovered from it.
    this.outage = undefined
    this.footer.read(line)
  }

  async finish(end: StreamEnd): Promise<Account> {
    const account = await this.known?.finish(end)
    const sidecar = await readSidecar(end.runDir)
    const usage = sidecar ? settle(sidecar.total(), end) : (account?.usage ?? settle(this.printedUsage(end), end))
    return {
      outcome: this.outage ?? account?.outcome ?? { kind: 'unknown' },
      usage,
      model: sidecar?.model ?? account?.model ?? this.tally.model,
      events: account?.events,
    }
  }

  private printedUsage(end: StreamEnd): Usage | null | undefined {
    const usage = this.tally.total()
    if (usage === null || (usage && tokensIn(usage) > 0)) return usage
    const totalTokens = footerIn(end.stderr) ?? this.footer.totalTokens
    return totalTokens ? { ...NO_BUCKETS, totalTokens, costUsd: usage?.costUsd } : usage
  }
}

/** Programs print zeros where their provider told them nothing, so zeros are unknown. */
function settle(usage: Usage | null | undefined, end: StreamEnd): Usage | null {
  if (!usage) return null
  const costUsd = usage.costUsd || null
  const partial = usage.partial === true || end.exitCode === null
  if (tokensIn(usage) > 0) return { ...usage, costUsd, partial }
  return costUsd ? { ...NO_BUCKETS, costUsd, partial } : null
}
