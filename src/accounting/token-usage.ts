import type { Usage } from '../agents/events.js'
import type { Pricing } from '../config/schema.js'
import { type TokenUsage, UNKNOWN_USAGE } from '../store/observation-schema.js'

/** Adds the total and the cost. Whatever cannot be known stays null, and every stand-in is flagged. */
export function accountFor(usage: Usage | null, pricing: Pricing): TokenUsage {
  const {
    inputTokens = null,
    cachedInputTokens = null,
    cacheCreationInputTokens = null,
    outputTokens = null,
  } = usage ?? {}
  const hasBuckets = inputTokens !== null && outputTokens !== null
  // Cache creation counts, because one vendor bills under that name what another bills as input.
  const ownTotal = hasBuckets
    ? inputTokens + (cacheCreationInputTokens ?? 0) + outputTokens
    : (usage?.totalTokens ?? null)
  const totalTokens = ownTotal ?? pricing.fallbackTokens ?? null
  const counted: TokenUsage = {
    ...UNKNOWN_USAGE,
    ...{ inputTokens, cachedInputTokens, cacheCreationInputTokens, outputTokens, totalTokens },
    source: ownTotal !== null ? 'agent' : totalTokens !== null ? 'fallback' : null,
    partial: usage?.partial ?? false,
    warnings: ownTotal !== null ? [] : [totalTokens !== null ? 'token-usage-fallback' : 'token-usage-not-found'],
  }
  if (typeof usage?.costUsd === 'number') return { ...counted, estimatedCostUsd: usage.costUsd, costSource: 'agent' }
  return { ...counted, ...priceOf(counted, pricing) }
}

export interface BrowserTime {
  seconds: number | null
  pricePerHour?: number
}

/** A cost without its browsers would flatter the agent, so it is unknown unless both parts are known. */
export function withBrowserTime(usage: TokenUsage, time: BrowserTime | undefined): TokenUsage {
  if (!time) return usage
  const { seconds, pricePerHour } = time
  const timed = { ...usage, browserSeconds: seconds }
  if (seconds === 0 || usage.estimatedCostUsd === null) return timed
  if (seconds === null || pricePerHour === undefined)
    return { ...timed, estimatedCostUsd: null, costSource: null, warnings: [...usage.warnings, 'browser-cost-unknown'] }
  return { ...timed, estimatedCostUsd: usage.estimatedCostUsd + (seconds / 3600) * pricePerHour }
}

/** Of several launches. Where only some gave a figure, the sum is partial. */
export function sumOfUsage(all: readonly TokenUsage[]): TokenUsage {
  const fields = [
    ...['inputTokens', 'cachedInputTokens', 'cacheCreationInputTokens', 'outputTokens'],
    ...['totalTokens', 'estimatedCostUsd'],
  ] as const
  const known = (field: (typeof fields)[number]): number[] => all.flatMap((usage) => usage[field] ?? [])
  const sums = fields.map((field) => [field, known(field).length > 0 ? known(field).reduce((a, b) => a + b) : null])
  const isUneven = (field: (typeof fields)[number]): boolean => ![0, all.length].includes(known(field).length)
  const sources = all.map(({ source }) => source)
  return {
    ...UNKNOWN_USAGE,
    ...Object.fromEntries(sums),
    source: sources.includes('fallback') ? 'fallback' : (sources.find(Boolean) ?? null),
    costSource: all.find(({ costSource }) => costSource)?.costSource ?? null,
    partial: all.some(({ partial }) => partial) || isUneven('totalTokens') || isUneven('estimatedCostUsd'),
    warnings: [...new Set(all.flatMap(({ warnings }) => warnings))],
  }
}

export function canBePriced({ input, output, total }: Pricing): boolean {
  return total !== undefined || (input !== undefined && output !== undefined)
}

function priceOf(usage: TokenUsage, pricing: Pricing): Partial<TokenUsage> {
  const { input, output, total, cachedInput, cacheCreation } = pricing
  const [cached, created] = [usage.cachedInputTokens ?? 0, usage.cacheCreationInputTokens ?? 0]
  if (input !== undefined && output !== undefined && usage.inputTokens !== null && usage.outputTokens !== null) {
    const cost =
      usage.inputTokens * input +
      cached * (cachedInput ?? input) +
      created * (cacheCreation ?? input) +
      usage.outputTokens * output
    const isGuessed = (cached > 0 && cachedInput === undefined) || (created > 0 && cacheCreation === undefined)
    return { estimatedCostUsd: cost / 1e6, costSource: 'prices', warnings: isGuessed ? ['cache-priced-as-input'] : [] }
  }
  if (total === undefined || usage.totalTokens === null) return {}
  return { estimatedCostUsd: (usage.totalTokens * total) / 1e6, costSource: 'prices' }
}
