import { z } from 'zod'
import { jsonSchema } from '../json-schema.js'
import { allInput, allOutput, type ReplyUsage } from '../usage.js'
import { openaiError } from './openai-error.js'
import { argumentsOf, contentText, type Protocol, type Reply } from './protocol.js'

const functionSchema = z.object({ name: z.string(), parameters: jsonSchema.catch({}) })

const requestSchema = z.object({
  model: z.string(),
  stream: z.boolean().nullish(),
  messages: z.array(z.object({ role: z.string(), content: contentText })),
  tools: z.array(z.object({ function: functionSchema.optional() })).nullish(),
})

/** OpenAI's chat completions. */
export const chat: Protocol = {
  name: 'chat',
  route: /\/chat\/completions$/,
  hasCacheWrites: false,
  error: openaiError,

  read(body) {
    const { model, stream, messages, tools } = requestSchema.parse(body)
    const textsOf = (wanted: string): string[] =>
      messages.flatMap(({ role, content }) => (role === wanted ? content : []))
    return {
      model,
      streams: stream === true,
      tools: tools?.flatMap((tool) => tool.function ?? []) ?? [],
      userTexts: textsOf('user'),
      results: textsOf('tool'),
    }
  },

  whole(reply) {
    const { reasoning, text = null, call } = reply
    const message = { role: 'assistant', reasoning_content: reasoning, content: text, tool_calls: toolCallsOf(reply) }
    return {
      ...envelopeOf(reply, 'chat.completion'),
      choices: [{ index: 0, message, finish_reason: call ? 'tool_calls' : 'stop' }],
      usage: usageOf(reply.usage),
    }
  },

  stream(reply) {
    const envelope = envelopeOf(reply, 'chat.completion.chunk')
    const chunk = (delta: object, reason: string | null = null): object => ({
      ...envelope,
      choices: [{ index: 0, delta, finish_reason: reason }],
    })
    const chunks = [
      chunk({ role: 'assistant' }),
      chunk({ reasoning_content: reply.reasoning }),
      ...(reply.text ? [chunk({ content: reply.text })] : []),
      ...(toolCallsOf(reply) ?? []).map((call, index) => chunk({ tool_calls: [{ index, ...call }] })),
      chunk({}, reply.call ? 'tool_calls' : 'stop'),
      { ...envelope, choices: [], usage: usageOf(reply.usage) },
    ]
    return [...chunks.map((each) => JSON.stringify(each)), '[DONE]'].map((data) => `data: ${data}\n\n`).join('')
  },
}

function envelopeOf({ id, model }: Reply, object: string): object {
  return { id: `chatcmpl-${id}`, object, created: Math.floor(Date.now() / 1000), model }
}

function toolCallsOf({ id, call }: Reply): object[] | undefined {
  return call && [{ id: `call_${id}`, type: 'function', function: { name: call.name, arguments: argumentsOf(call) } }]
}

function usageOf(usage: ReplyUsage): object {
  return {
    prompt_tokens: allInput(usage),
    prompt_tokens_details: { cached_tokens: usage.cacheRead },
    completion_tokens: allOutput(usage),
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
    total_tokens: allInput(usage) + allOutput(usage),
  }
}
