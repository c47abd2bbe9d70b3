import { z } from 'zod'
import type { Usage } from '../events.js'

export const tokenCount = z.number().min(0)

/** The buckets of a stream that knows all four. */
export interface Tokens {
  inputTokens: number
  cachedInputTokens: number
  cacheCreationInputTokens: number
  outputTokens: number
}

export function sumTokens(parts: Iterable<Tokens>): Tokens {
  const sum = { inputTokens: 0, cachedInputTokens: 0, cacheCreationInputTokens: 0, outputTokens: 0 }
  for (const part of parts) {
    sum.inputTokens += part.inputTokens
    sum.cachedInputTokens += part.cachedInputTokens
    sum.cacheCreationInputTokens += part.cacheCreationInputTokens
    sum.outputTokens += part.outputTokens
  }
  return sum
}

export const NO_TOKENS: Tokens = sumTokens([])

export function hasTokens(tokens: Tokens): boolean {
  return Object.values(tokens).some((count) => count > 0)
}

/** The CLIs print zeros for a provider that sent no usage and for a model without prices, so a zero is unknown. */
export function toUsage(tokens: Tokens, { costUsd, partial }: { costUsd?: number; partial: boolean }): Usage | null {
  return hasTokens(tokens) ? { ...tokens, costUsd: costUsd || null, partial } : null
}
