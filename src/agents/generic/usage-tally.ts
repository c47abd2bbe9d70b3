import type { Usage } from '../events.js'
import { firstOf, NO_BUCKETS, usageIn } from './usage-fields.js'

const ID = ['message.id', 'response.id', 'responseId', 'message_id', 'messageId', 'request_id', 'requestId', 'id']
const MODEL = ['model', 'message.model', 'response.model', 'modelVersion']
const SUMMARY_TYPE = /^(result|summary|final|finish|done|total)$/i

/** The repeats of a reply lie close together, so older ids can be forgotten. */
const OPEN_REPLIES = 1000

/** Adds up the usage in a series of JSON objects. */
export class UsageTally {
  model: string | undefined
  private readonly open = new Map<string, Usage | null>()
  private closed: Usage | null | undefined
  private summary: Usage | null | undefined
  private summaryCost: number | null | undefined
  /** Costs on lines of their own. */
  private looseCost = 0
  private hasPricedRequest = false
  private incomplete = false
  private streamingReply: { id: string; usage: object } | undefined
  private records = 0

  add(line: unknown): void {
    const record = this.withEarlierFields(line)
    const usage = usageIn(record)
    if (usage === undefined) return
    const model = firstOf(record, MODEL)
    if (typeof model === 'string') this.model = model
    const type = firstOf(record, ['type', 'event'])
    if (typeof type === 'string' && SUMMARY_TYPE.test(type)) this.addSummary(usage)
    else if (usage?.costUsd && tokensIn(usage) === 0) this.looseCost += usage.costUsd
    else this.addRequest(idOf(record) ?? `record ${this.records++}`, usage)
  }

  noteLostRecord(): void {
    this.incomplete = true
  }

  /** Undefined when nothing stated any usage, and null when it was nonsense. */
  total(): Usage | null | undefined {
    const usage = this.summary === undefined ? [...this.open.values()].reduce(sum, this.closed) : this.summary
    const costUsd = this.summaryCost ?? this.costOf(usage)
    if (usage === null || (usage === undefined && !costUsd)) return usage
    const partial = this.incomplete || usage?.partial === true
    return { ...NO_BUCKETS, ...usage, costUsd, partial }
  }

  /** Where only some requests state a cost, the whole is unknown. */
  private costOf(usage: Usage | null | undefined): number | null {
    if (usage?.costUsd) return usage.costUsd + this.looseCost
    return this.hasPricedRequest ? null : this.looseCost || null
  }

  /** Anthropic's `message_delta` has no id, and only the counts that changed since its `message_start`. */
  private withEarlierFields(line: unknown): unknown {
    const type = firstOf(line, ['type'])
    const usage = firstOf(line, ['message.usage', 'usage'])
    if (typeof usage !== 'object' || usage === null) return line
    const id = idOf(line)
    if (type === 'message_start' && id) this.streamingReply = { id, usage }
    if (type !== 'message_delta' || !this.streamingReply) return line
    const changed = Object.fromEntries(Object.entries(usage).filter(([, count]) => count !== null))
    return { id: this.streamingReply.id, usage: { ...this.streamingReply.usage, ...changed } }
  }

  private addSummary(usage: Usage | null): void {
    this.summaryCost = usage?.costUsd
    if (usage && tokensIn(usage) === 0) return
    // A running total cannot shrink, so the earlier summary was of other work.
    this.incomplete = Boolean(usage && this.summary && tokensIn(usage) < tokensIn(this.summary))
    this.summary = usage
  }

  private addRequest(id: string, usage: Usage | null): void {
    if (this.summary !== undefined) this.incomplete = true
    if (usage?.costUsd) this.hasPricedRequest = true
    this.open.set(id, usage)
    for (const [oldest, counted] of this.open) {
      if (this.open.size <= OPEN_REPLIES) break
      this.closed = sum(this.closed, counted)
      this.open.delete(oldest)
    }
  }
}

export function tokensIn(usage: Usage): number {
  const buckets = [usage.inputTokens, usage.cachedInputTokens, usage.cacheCreationInputTokens, usage.outputTokens]
  return usage.totalTokens ?? buckets.reduce<number>((all, bucket) => all + (bucket ?? 0), 0)
}

function idOf(line: unknown): string | undefined {
  const id = firstOf(line, ID)
  return typeof id === 'string' || typeof id === 'number' ? String(id).slice(0, 200) : undefined
}

function sum(a: Usage | null | undefined, b: Usage | null): Usage | null {
  if (a === undefined) return b
  if (a === null || b === null) return null
  const partial = a.partial || b.partial
  if (tokensIn(a) === 0 || tokensIn(b) === 0) return { ...(tokensIn(a) === 0 ? b : a), partial }
  const buckets = {
    inputTokens: plus(a.inputTokens, b.inputTokens),
    cachedInputTokens: plus(a.cachedInputTokens, b.cachedInputTokens),
    cacheCreationInputTokens: plus(a.cacheCreationInputTokens, b.cacheCreationInputTokens),
    outputTokens: plus(a.outputTokens, b.outputTokens),
  }
  const totalTokens = knownTotal(buckets) === null ? (plus(knownTotal(a), knownTotal(b)) ?? undefined) : undefined
  return { ...buckets, totalTokens, costUsd: plus(a.costUsd, b.costUsd), partial }
}

function knownTotal(usage: Usage): number | null {
  return usage.totalTokens ?? plus(plus(usage.inputTokens, usage.cacheCreationInputTokens), usage.outputTokens)
}

function plus(a: number | null | undefined, b: number | null | undefined): number | null {
  return typeof a === 'number' && typeof b === 'number' ? a + b : null
}
