import { z } from 'zod'
import { jsonSchema } from '../json-schema.js'
import { allInput, allOutput } from '../usage.js'
import { openaiError } from './openai-error.js'
import { argumentsOf, type Call, contentText, namedEvents, type Protocol, type Reply, type Tool } from './protocol.js'

const toolSchema = z.object({ type: z.string(), name: z.string().optional(), parameters: jsonSchema.catch({}) })
const toolsSchema = z.array(toolSchema.extend({ tools: z.array(toolSchema).optional() })).nullish()

const itemSchema = z.object({
  type: z.string().optional(),
  role: z.string().optional(),
  content: contentText,
  output: contentText,
  // Codex's code mode offers its tools in an input item.
  tools: toolsSchema,
})

const requestSchema = z.object({
  model: z.string(),
  stream: z.boolean().nullish(),
  input: z.preprocess(
    (input) => (typeof input === 'string' ? [{ role: 'user', content: input }] : input),
    z.array(itemSchema),
  ),
  tools: toolsSchema,
  previous_response_id: z.null('no conversation is stored here, so send all of it').optional(),
})

/** OpenAI's Responses API. */
export const responses: Protocol = {
  name: 'responses',
  route: /\/responses$/,
  hasCacheWrites: true,
  error: openaiError,
  whole: responseOf,

  read(body) {
    const { model, stream, input, tools } = requestSchema.parse(body)
    const offered = [tools, ...input.map((item) => item.tools)].flatMap((list) => list ?? [])
    return {
      model,
      streams: stream === true,
      tools: offered.flatMap((tool) => tool.tools?.flatMap((inner) => toolOf(inner, tool.name)) ?? toolOf(tool)),
      userTexts: input.flatMap(({ type, role, content }) =>
        role === 'user' || type === 'agent_message' ? content : [],
      ),
      results: input.flatMap(({ type, output }) => (type?.endsWith('call_output') ? output : [])),
    }
  },

  stream(reply) {
    const response = responseOf(reply)
    const itemEvents = response.output.flatMap((item, index) => {
      const at = { output_index: index, item_id: item.id }
      const isMessage = item.type === 'message'
      return [
        { type: 'response.output_item.added', ...at, item: isMessage ? { ...item, content: [] } : item },
        ...(isMessage
          ? [
              { type: 'response.content_part.added', ...at, content_index: 0, part: textPart('') },
              { type: 'response.output_text.delta', ...at, content_index: 0, delta: reply.text },
            ]
          : []),
        { type: 'response.output_item.done', ...at, item },
      ]
    })
    return namedEvents([
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
      ...itemEvents,
      { type: 'response.completed', response },
    ])
  },
}

type Item = { type: string; id: string; [field: string]: unknown }

function toolOf({ type, name, parameters }: z.infer<typeof toolSchema>, namespace?: string): Tool[] {
  return name ? [{ name, namespace, parameters: type === 'custom' ? undefined : parameters }] : []
}

function responseOf({ id, model, reasoning, text, call, usage }: Reply): { output: Item[]; [field: string]: unknown } {
  const status = 'completed'
  return {
    id: `resp_${id}`,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model,
    status,
    output: [
      { type: 'reasoning', id: `rs_${id}`, summary: [{ type: 'summary_text', text: reasoning }] },
      ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status, content: [textPart(text)] }] : []),
      ...(call ? [callItem(id, call)] : []),
    ],
    usage: {
      input_tokens: allInput(usage),
      input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
      output_tokens: allOutput(usage),
      output_tokens_details: { reasoning_tokens: usage.reasoning },
      total_tokens: allInput(usage) + allOutput(usage),
    },
  }
}

function textPart(text: string): object {
  return { type: 'output_text', text, annotations: [] }
}

function callItem(id: string, call: Call): Item {
  const common = { call_id: `call_${id}`, name: call.name, namespace: call.namespace, status: 'completed' }
  return typeof call.input === 'string'
    ? { type: 'custom_tool_call', id: `ctc_${id}`, ...common, input: call.input }
    : { type: 'function_call', id: `fc_${id}`, ...common, arguments: argumentsOf(call) }
}
