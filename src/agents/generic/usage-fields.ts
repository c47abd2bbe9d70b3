import { z } from 'zod'
import type { Usage } from '../events.js'

/** Where a line may keep its counts. The empty path is the line itself. */
const PLACES = [
  'totalUsage',
  'usage',
  'tokenUsage',
  'response.usage',
  'message.usage',
  'usageMetadata',
  'usage_metadata',
  'stats',
  '',
]

const INPUT = ['prompt_tokens', 'promptTokens', 'promptTokenCount', 'prompt_token_count', 'input_tokens', 'inputTokens']
const OUTPUT = [
  'completion_tokens',
  'completionTokens',
  'candidatesTokenCount',
  'candidates_token_count',
  'output_tokens',
  'outputTokens',
]
const TOTAL = ['total_tokens', 'totalTokens', 'totalTokenCount', 'total_token_count']
/** Gemini's, and the only reasoning that is always counted beside the output. */
const THOUGHTS = ['thoughtsTokenCount', 'thoughts_token_count']
const COST = ['total_cost_usd', 'totalCostUsd', 'cost_usd', 'costUsd', 'costUSD', 'estimatedCostUsd']
/** These name no currency and may be the price of anything, so they count only beside tokens. */
const BARE_COST = ['cost', 'total_cost']

/** OpenAI, Codex, Gemini, LangChain and the AI SDK count the cache inside the input. */
const CACHE_INSIDE = {
  read: [
    'prompt_tokens_details.cached_tokens',
    'input_tokens_details.cached_tokens',
    'input_token_details.cache_read',
    'inputTokenDetails.cacheReadTokens',
    'cached_input_tokens',
    'cached_tokens',
    'prompt_cache_hit_tokens',
    'cachedContentTokenCount',
    'cached_content_token_count',
    'cached',
  ],
  write: [
    'prompt_tokens_details.cache_write_tokens',
    'input_tokens_details.cache_write_tokens',
    'input_token_details.cache_creation',
    'inputTokenDetails.cacheWriteTokens',
    'cache_write_input_tokens',
  ],
}

/** Anthropic, Bedrock, Cursor and our own results count it beside the input. */
const CACHE_BESIDE = {
  read: ['cache_read_input_tokens', 'cacheReadInputTokens', 'cacheReadTokens', 'cachedInputTokens'],
  write: ['cache_creation_input_tokens', 'cacheCreationInputTokens', 'cacheWriteInputTokens', 'cacheWriteTokens'],
}

const count = z.int().min(0).optional()
const countsSchema = z.object({ input: count, output: count, total: count, thoughts: count, read: count, write: count })
const costSchema = z.number().min(0).nullable().catch(null)

export const NO_BUCKETS: Usage = {
  inputTokens: null,
  cachedInputTokens: null,
  cacheCreationInputTokens: null,
  outputTokens: null,
}

/** The usage that one JSON object states: undefined when it states none, and null when its counts cannot be true. */
export function usageIn(line: unknown): Usage | null | undefined {
  const places = PLACES.map((place) => valueAt(line, place))
  const fields = places.find((place) => firstOf(place, [...INPUT, ...OUTPUT, ...TOTAL]) !== undefined)
  const costs = fields ? [fields, line].map((place) => firstOf(place, [...COST, ...BARE_COST])) : []
  const stated = [...costs, ...places.map((place) => firstOf(place, COST))].find((cost) => cost !== undefined)
  const costUsd = costSchema.parse(stated)
  if (!fields) return costUsd === null ? undefined : { ...NO_BUCKETS, costUsd }
  const buckets = bucketsOf(fields)
  return buckets && { ...buckets, costUsd, partial: valueAt(fields, 'partial') === true }
}

function bucketsOf(fields: unknown): Usage | null {
  const counts = countsSchema.safeParse({
    input: firstOf(fields, INPUT),
    output: firstOf(fields, OUTPUT),
    total: firstOf(fields, TOTAL),
    thoughts: firstOf(fields, THOUGHTS),
    read: firstOf(fields, [...CACHE_INSIDE.read, ...CACHE_BESIDE.read]),
    write: firstOf(fields, [...CACHE_INSIDE.write, ...CACHE_BESIDE.write]),
  })
  if (!counts.success) return null
  const { input, output, total, thoughts, read = 0, write = 0 } = counts.data
  const generated = output === undefined && thoughts === undefined ? null : (output ?? 0) + (thoughts ?? 0)
  if (input === undefined) return { ...NO_BUCKETS, outputTokens: generated, totalTokens: total }

  const inside = cacheIsInside(fields)
  const uncached = inside ? input - read - write : input
  if (uncached < 0) return null
  // In our own names, null says that the cache is unknown. Elsewhere it says that there was none.
  const cache = {
    cachedInputTokens: valueAt(fields, 'cachedInputTokens') === null ? null : read,
    cacheCreationInputTokens: valueAt(fields, 'cacheCreationInputTokens') === null ? null : write,
  }
  // Some providers show reasoning only as the amount by which the total exceeds its parts.
  const unlisted = total === undefined ? 0 : total - (uncached + read + write + (generated ?? 0))
  const outputTokens = generated === null && unlisted <= 0 ? null : (generated ?? 0) + Math.max(0, unlisted)
  const totalTokens = outputTokens === null || cache.cacheCreationInputTokens === null ? total : undefined
  return { inputTokens: uncached, ...cache, outputTokens, totalTokens }
}

function cacheIsInside(fields: unknown): boolean {
  const has = (...names: string[]): boolean => firstOf(fields, names) !== undefined
  // A gateway may add Anthropic's names to OpenAI's `prompt_tokens`, which still holds everything.
  if (has(...CACHE_INSIDE.read, ...CACHE_INSIDE.write) || !has('input_tokens', 'inputTokens')) return true
  // Version 5 of the AI SDK has three of our own names, and only its reasoning field gives it away.
  return has('cachedInputTokens') && has('reasoningTokens') && !has('cacheCreationInputTokens')
}

/** The first of these dotted paths that holds something. */
export function firstOf(value: unknown, paths: readonly string[]): unknown {
  return paths.map((path) => valueAt(value, path)).find((found) => found !== undefined && found !== null)
}

function valueAt(value: unknown, path: string): unknown {
  let found = value
  for (const key of path ? path.split('.') : []) {
    found = typeof found === 'object' && found !== null ? Reflect.get(found, key) : undefined
  }
  return found
}
