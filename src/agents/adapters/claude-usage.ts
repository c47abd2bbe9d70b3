import { z } from 'zod'
import type { Usage } from '../events.js'
import { hasTokens, NO_TOKENS, sumTokens, type Tokens, tokenCount, toUsage } from './cli-usage.js'

export const messageUsageSchema = z.object({
  input_tokens: tokenCount.nullish(),
  cache_read_input_tokens: tokenCount.nullish(),
  cache_creation_input_tokens: tokenCount.nullish(),
  output_tokens: tokenCount.nullish(),
})

const usageByModelSchema = z.record(
  z.string(),
  z.object({
    inputTokens: tokenCount,
    cacheReadInputTokens: tokenCount.default(0),
    cacheCreationInputTokens: tokenCount.default(0),
    outputTokens: tokenCount,
    costUSD: z.number().min(0).optional(),
    costBasis: z.string().optional(),
  }),
)

export const resultUsageSchema = z.object({
  session_id: z.string().max(200).nullish(),
  model_usage_since_last_result: usageByModelSchema.nullish(),
  modelUsage: usageByModelSchema.nullish(),
  usage: messageUsageSchema.nullish(),
  total_cost_usd: z.number().min(0).nullish(),
})

type MessageUsage = z.infer<typeof messageUsageSchema>
type UsageByModel = z.infer<typeof usageByModelSchema>

/** The replies of parallel sub-agents interleave, but never this many. */
const OPEN_REPLIES = 256

/** Counts by results, which are exact, and by the replies since the last one, which are all that a kill leaves. */
export class ClaudeUsage {
  #reported = NO_TOKENS
  /** NaN once a part of it is unknown. */
  #costUsd = 0
  #session?: { id?: string | null; tokensBefore: Tokens; costBefore: number }
  #hasResult = false
  #leavesOutSubagents = false
  #closedReplies = NO_TOKENS
  readonly #openReplies = new Map<string, Tokens>()

  /** Every event of a reply repeats its usage so far. */
  addReply(id: string, usage: MessageUsage): void {
    const known = this.#openReplies.get(id) ?? NO_TOKENS
    this.#openReplies.set(id, highest(known, usage))
    for (const [oldest, tokens] of this.#openReplies) {
      if (this.#openReplies.size <= OPEN_REPLIES) break
      this.#closedReplies = sumTokens([this.#closedReplies, tokens])
      this.#openReplies.delete(oldest)
    }
  }

  addResult(result: z.infer<typeof resultUsageSchema>): void {
    if (result.model_usage_since_last_result) {
      this.#reported = sumTokens([this.#reported, tokensOf(result.model_usage_since_last_result)])
      this.#costUsd += costOf(result.model_usage_since_last_result)
    } else if (result.modelUsage && hasTokens(tokensOf(result.modelUsage))) {
      // Older versions give only the session's running total.
      if (result.session_id !== this.#session?.id || !this.#session) {
        this.#session = { id: result.session_id, tokensBefore: this.#reported, costBefore: this.#costUsd }
      }
      this.#reported = sumTokens([this.#session.tokensBefore, tokensOf(result.modelUsage)])
      this.#costUsd = this.#session.costBefore + costOf(result.modelUsage, result.total_cost_usd)
    } else if (result.usage && hasTokens(highest(NO_TOKENS, result.usage))) {
      this.#reported = sumTokens([this.#reported, highest(NO_TOKENS, result.usage)])
      this.#costUsd = result.total_cost_usd ?? Number.NaN
      this.#leavesOutSubagents = true
    } else return
    this.#hasResult = true
    this.#closedReplies = NO_TOKENS
    this.#openReplies.clear()
  }

  total({ usedSubagent }: { usedSubagent: boolean }): Usage | null {
    const unreported = sumTokens([this.#closedReplies, ...this.#openReplies.values()])
    const cutShort = !this.#hasResult || hasTokens(unreported)
    return toUsage(sumTokens([this.#reported, unreported]), {
      costUsd: cutShort ? undefined : this.#costUsd,
      partial: cutShort || (usedSubagent && this.#leavesOutSubagents),
    })
  }
}

function highest(known: Tokens, usage: MessageUsage): Tokens {
  return {
    inputTokens: Math.max(known.inputTokens, usage.input_tokens ?? 0),
    cachedInputTokens: Math.max(known.cachedInputTokens, usage.cache_read_input_tokens ?? 0),
    cacheCreationInputTokens: Math.max(known.cacheCreationInputTokens, usage.cache_creation_input_tokens ?? 0),
    outputTokens: Math.max(known.outputTokens, usage.output_tokens ?? 0),
  }
}

function tokensOf(byModel: UsageByModel): Tokens {
  return sumTokens(
    Object.values(byModel).map((model) => ({
      inputTokens: model.inputTokens,
      cachedInputTokens: model.cacheReadInputTokens,
      cacheCreationInputTokens: model.cacheCreationInputTokens,
      outputTokens: model.outputTokens,
    })),
  )
}

function costOf(byModel: UsageByModel, total?: number | null): number {
  const models = Object.values(byModel)
  // A model that the CLI does not know is priced like its default one.
  if (models.some((model) => model.costBasis === 'unknown')) return Number.NaN
  return total ?? models.reduce((sum, model) => sum + (model.costUSD ?? Number.NaN), 0)
}
