import path from 'node:path'
import { z } from 'zod'
import { parseObject } from '../../json-file.js'
import { linesOf } from '../lines.js'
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

const MOST_TOTALS = 10_000

const shortText = z.string().max(200)
const lineSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('session_meta'),
    payload: z.object({ id: shortText, forked_from_id: shortText.nullish() }),
  }),
  z.object({ type: z.literal('turn_context'), payload: z.object({ model: shortText }) }),
  z.object({
    type: z.literal('event_msg'),
    payload: z.object({ type: z.literal('token_count'), info: z.object({ total_token_usage: codexTokensSchema }) }),
  }),
])

const turnEdgeSchema = z.object({
  type: z.literal('event_msg'),
  payload: z.object({ type: z.enum(['task_started', 'task_complete']) }),
})

export interface Rollout {
  tokens: Tokens
  /** It ends in the middle of a turn, perhaps with a request under way. */
  isOpen?: boolean
  model?: string
}

/** Codex's session files by thread. Only they count sub-agents, and what was used before a failure or a kill. */
export async function readRollouts(home: string): Promise<Map<string, Rollout>> {
  const rollouts = new Map<string, Rollout>()
  const histories = new Map<string, { totals: Tokens[]; forkedFrom?: string | null }>()
  for (const file of await filesUnder(home, '.codex/sessions')) {
    if (!/^rollout-.*\.jsonl$/.test(path.basename(file))) continue
    let thread: string | undefined
    const rollout: Rollout = { tokens: NO_TOKENS }
    const history: { totals: Tokens[]; forkedFrom?: string | null } = { totals: [] }
    for await (const text of linesOf(file)) {
      const parsed = parseObject(text)
      const [line, edge] = [lineSchema.safeParse(parsed).data, turnEdgeSchema.safeParse(parsed).data]
      if (edge) rollout.isOpen = edge.payload.type === 'task_started'
      if (line?.type === 'session_meta' && !thread)
        [thread, history.forkedFrom] = [line.payload.id, line.payload.forked_from_id]
      if (line?.type === 'event_msg' && history.totals.length < MOST_TOTALS)
        history.totals.push(line.payload.info.total_token_usage)
      if (line?.type === 'turn_context') rollout.model = line.payload.model
      if (line?.type === 'event_msg') rollout.tokens = line.payload.info.total_token_usage
    }
    if (!thread) continue
    rollouts.set(thread, rollout)
    histories.set(thread, history)
  }

  // Some versions start a forked thread with a copy of its parent's history, counts included.
  for (const [thread, rollout] of rollouts) {
    const { totals = [], forkedFrom } = histories.get(thread) ?? {}
    const ofParent = new Set(histories.get(forkedFrom ?? '')?.totals.map((total) => JSON.stringify(total)))
    const inherited = totals.findLast((total) => ofParent.has(JSON.stringify(total))) ?? NO_TOKENS
    const own = Object.entries(rollout.tokens).map(
      ([name, count]) => [name, count - inherited[name as keyof Tokens]] as const,
    )
    if (own.every(([, count]) => count >= 0)) rollout.tokens = { ...rollout.tokens, ...Object.fromEntries(own) }
  }
  return rollouts
}
