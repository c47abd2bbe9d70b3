import { z } from 'zod'
import { parseObject } from '../json-file.js'

export interface CallUsage {
  inputTokens: number
  outputTokens: number
}

export type Reply = ({ kind: 'answer'; value: Record<string, unknown> } | { kind: 'unusable'; problem: string }) & {
  usage?: CallUsage
}

const tokens = z.number().min(0)
const completionSchema = z.object({
  choices: z.array(
    z.object({
      finish_reason: z.string().nullish(),
      message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
    }),
  ),
  usage: z
    .object({ prompt_tokens: tokens, completion_tokens: tokens, total_tokens: tokens.optional() })
    .optional()
    .catch(undefined),
})

export function readCompletion(body: unknown): Reply {
  const { choices = [], usage: used } = completionSchema.safeParse(body).data ?? {}
  // Gemini counts thinking in the total alone.
  const usage = used && {
    inputTokens: used.prompt_tokens,
    outputTokens: Math.max(used.completion_tokens, (used.total_tokens ?? 0) - used.prompt_tokens),
  }
  const unusable = (problem: string): Reply => ({ kind: 'unusable', problem, usage })

  const [choice, ...others] = choices
  if (!choice) return unusable('the reply is not a chat completion')
  if (choice.message.refusal || choice.finish_reason === 'content_filter') return unusable('it refused')
  if (choice.finish_reason === 'length') return unusable('its answer was cut off')
  const text = choice.message.content ?? ''
  const value = parseObject(text)
  if (!value) return unusable('its answer is not a JSON object')
  if (others.length > 0 || keysIn(text) !== keysIn(JSON.stringify(value))) return unusable('it answered twice')
  return { kind: 'answer', value, usage }
}

/** `JSON.parse` keeps the last of two equal keys, and says nothing. */
function keysIn(json: string): number {
  return [...json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g)].filter(([, colon]) => colon).length
}
