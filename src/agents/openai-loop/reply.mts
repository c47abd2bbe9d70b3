import { randomUUID } from 'node:crypto'
import type { ChatCompletionAssistantMessageParam } from 'openai/resources/chat/completions'
import { z } from 'zod'

export interface Reply {
  model?: string
  reasoning?: string
  text?: string
  usage: unknown
  finishReason?: string
  /** `input` is absent when the arguments are not a JSON object. */
  calls: { id: string; name: string; input?: Record<string, unknown> }[]
  /** What to send back as this turn of the conversation. */
  message: ChatCompletionAssistantMessageParam
}

const optionalText = z.string().optional().catch(undefined)
const textParts = z.array(z.object({ text: optionalText })).transform((parts) => parts.map(({ text }) => text).join(''))

// Loose, since providers want fields of their own back, such as the signature of a thought.
const messageSchema = z.looseObject({
  content: z.union([z.string(), textParts]).optional().catch(undefined),
  reasoning_content: optionalText,
  reasoning: optionalText,
  tool_calls: z
    .array(
      z.looseObject({
        id: z
          .string()
          .min(1)
          .catch(() => `call_${randomUUID().slice(0, 8)}`),
        function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
      }),
    )
    .nullish(),
})

const choiceSchema = z.object({ message: messageSchema, finish_reason: optionalText })

const completionSchema = z.object({
  model: optionalText,
  usage: z.unknown().optional(),
  choices: z.tuple([choiceSchema], z.unknown()),
})

/** Takes the small liberties of compatible endpoints: a call without an id, arguments that are already parsed. */
export function readReply(body: unknown): Reply {
  const parsed = completionSchema.safeParse(body)
  if (!parsed.success)
    throw new Error(`The endpoint sent no chat completion, but: ${JSON.stringify(body)?.slice(0, 300)}`)
  const { model, usage, choices } = parsed.data
  const [{ message, finish_reason: finishReason }] = choices
  const calls = (message.tool_calls ?? []).map((call) => ({ call, input: inputOf(call.function.arguments) }))
  return {
    model,
    usage,
    finishReason,
    reasoning: message.reasoning_content ?? message.reasoning,
    text: message.content,
    calls: calls.map(({ call, input }) => ({ id: call.id, name: call.function.name, input })),
    message: {
      ...message,
      role: 'assistant',
      content: message.content ?? null,
      // Some endpoints refuse a conversation that holds their own broken JSON.
      tool_calls: calls.map(({ call, input = {} }) => ({
        ...call,
        type: 'function',
        function: { name: call.function.name, arguments: JSON.stringify(input) },
      })),
    },
  }
}

function inputOf(given: unknown): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(typeof given === 'string' ? JSON.parse(given) : given)
  } catch {
    return undefined
  }
}
