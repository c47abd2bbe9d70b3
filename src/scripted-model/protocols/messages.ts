import { z } from 'zod'
import { jsonSchema } from '../json-schema.js'
import { allOutput, type ReplyUsage } from '../usage.js'
import { argumentsOf, contentText, namedEvents, type Protocol, type Reply } from './protocol.js'

const blocksSchema = z.preprocess(
  (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content),
  z.array(z.object({ type: z.string(), text: z.string().optional(), content: contentText })),
)

const requestSchema = z.object({
  model: z.string(),
  stream: z.boolean().nullish(),
  messages: z.array(z.object({ role: z.string(), content: blocksSchema })),
  tools: z.array(z.object({ name: z.string(), input_schema: jsonSchema.catch({}) })).nullish(),
})

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

const SIGNATURE = btoa('scripted')

/** Anthropic's Messages API. */
export const messages: Protocol = {
  name: 'messages',
  route: /\/messages$/,
  hasCacheWrites: true,
  whole: messageOf,

  read(body) {
    const request = requestSchema.parse(body)
    const blocks = request.messages.flatMap(({ role, content }) => (role === 'user' ? content : []))
    return {
      model: request.model,
      streams: request.stream === true,
      tools: request.tools?.map((tool) => ({ name: tool.name, parameters: tool.input_schema })) ?? [],
      userTexts: blocks.flatMap(({ text }) => text ?? []),
      results: blocks.flatMap(({ type, content }) => (type === 'tool_result' ? content : [])),
    }
  },

  stream(reply) {
    const usage = { ...inputUsageOf(reply.usage), output_tokens: 1 }
    const blockEvents = blocksOf(reply).flatMap(({ block, empty, deltas }, index) => [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ])
    return namedEvents([
      { type: 'message_start', message: { ...messageOf(reply), content: [], stop_reason: null, usage } },
      ...blockEvents,
      { type: 'message_delta', delta: stopOf(reply), usage: outputUsageOf(reply.usage) },
      { type: 'message_stop' },
    ])
  },

  error({ status, message }) {
    const type = ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error')
    return { type: 'error', error: { type, message } }
  },
}

function messageOf(reply: Reply): object {
  return {
    id: `msg_${reply.id}`,
    type: 'message',
    role: 'assistant',
    model: reply.model,
    content: blocksOf(reply).map(({ block }) => block),
    ...stopOf(reply),
    usage: { ...inputUsageOf(reply.usage), ...outputUsageOf(reply.usage) },
  }
}

/** In a stream a block starts with its `empty` fields, which the deltas then fill. */
function blocksOf({ id, reasoning, text, call }: Reply): { block: object; empty: object; deltas: object[] }[] {
  const thinkingBlock = {
    block: { type: 'thinking', thinking: reasoning, signature: SIGNATURE },
    empty: { thinking: '', signature: '' },
    deltas: [
      { type: 'thinking_delta', thinking: reasoning },
      { type: 'signature_delta', signature: SIGNATURE },
    ],
  }
  const textBlock = { block: { type: 'text', text }, empty: { text: '' }, deltas: [{ type: 'text_delta', text }] }
  const callBlock = call && {
    block: { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: call.input },
    empty: { input: {} },
    deltas: [{ type: 'input_json_delta', partial_json: argumentsOf(call) }],
  }
  return [thinkingBlock, ...(text ? [textBlock] : []), ...(callBlock ? [callBlock] : [])]
}

function stopOf({ call }: Reply): object {
  return { stop_reason: call ? 'tool_use' : 'end_turn', stop_sequence: null }
}

function inputUsageOf({ input, cacheRead, cacheWrite }: ReplyUsage): object {
  return {
    input_tokens: input,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite,
    cache_creation: { ephemeral_5m_input_tokens: cacheWrite, ephemeral_1h_input_tokens: 0 },
  }
}

function outputUsageOf(usage: ReplyUsage): object {
  return { output_tokens: allOutput(usage), output_tokens_details: { thinking_tokens: usage.reasoning } }
}
