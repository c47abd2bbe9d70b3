import path from 'node:path'
import { z } from 'zod'
import { linesOf, parseObject } from '../lines.js'
import { NO_TOKENS, type Tokens, tokenCount } from './cli-usage.js'
import { filesUnder } from './session-files.js'

/** Its input includes both kinds of cache, and its output includes reasoning. */
export const codexTokensSchema = z
  .object({
    input_tokens: tokenCount,
    cached_input_tokens: tokenCount.default(0),
    cache_write_input_tokens: tokenCount.default(0),
    output_tokens: tokenCount,
  })
  .transform(
    (usage): Tokens => ({
      inputTokens: usage.input_tokens - usage.cached_input_tokens - usage.cache_write_input_tokens,
      cachedInputTokens: usage.cached_input_tokens,
      cacheCreationInputTokens: usage.cache_write_input_tokens,
      outputTokens: usage.output_tokens,
    }),
  )
  .refine(({ inputTokens }) => inputTokens >= 0)

const shortText = z.string().max(200)
const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('session_meta'), payload: z.object({ id: shortText }) }),
  z.object({ type: z.literal('turn_context'), payload: z.object({ model: shortText }) }),
  z.object({
    type: z.literal('event_msg'),
    payload: z.object({ type: z.literal('token_count'), info: z.object({ total_token_usage: codexTokensSchema }) }),
  }),
])

export interface Rollout {
  tokens: Tokens
  model?: string
}

/** Codex's session files by thread. Only they count sub-agents, and what was used before a failure or a kill. */
export async function readRollouts(home: string): Promise<Map<string, Rollout>> {
  const rollouts = new Map<string, Rollout>()
  for (const file of await filesUnder(home, '.codex/sessions')) {
    if (!/^rollout-.*\.jsonl$/.test(path.basename(file))) continue
    let thread: string | undefined
    const rollout: Rollout = { tokens: NO_TOKENS }
    for await (const text of linesOf(file)) {
      const line = lineSchema.safeParse(parseObject(text)).data
      if (line?.type === 'session_meta') thread ??= line.payload.id
      if (line?.type === 'turn_context') rollout.model = line.payload.model
      if (line?.type === 'event_msg') rollout.tokens = line.payload.info.total_token_usage
    }
    if (thread) rollouts.set(thread, rollout)
  }
  return rollouts
}
