import { z } from 'zod'
import { jsonSchema } from '../json-schema.js'
import { allInput, allOutput } from '../usage.js'
import type { Protocol, Reply } from './protocol.js'

const ROUTE = /\/models\/([^/]+):(streamG|g)enerateContent$/

const partSchema = z.object({ text: z.string().optional(), functionResponse: z.looseObject({}).optional() })

const declarationSchema = z.object({
  name: z.string(),
  parameters: jsonSchema.optional(),
  parametersJsonSchema: jsonSchema.optional(),
})

const requestSchema = z.object({
  contents: z.array(z.object({ role: z.string().optional(), parts: z.array(partSchema).default([]) })),
  tools: z.array(z.object({ functionDeclarations: z.array(declarationSchema).default([]) })).default([]),
  generationConfig: z.object({ responseJsonSchema: jsonSchema.optional() }).optional(),
})

const STATUS_NAMES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
}

/** Google's Gemini API. */
export const gemini: Protocol = {
  name: 'gemini',
  route: ROUTE,
  hasCacheWrites: false,

  read(body, path) {
    const { contents, tools, generationConfig } = requestSchema.parse(body)
    const parts = contents.flatMap((content) => (content.role === 'model' ? [] : content.parts))
    return {
      model: ROUTE.exec(path)?.[1] ?? '',
      streams: path.endsWith(':streamGenerateContent'),
      tools: tools
        .flatMap((tool) => tool.functionDeclarations)
        .map((each) => ({ name: each.name, parameters: each.parametersJsonSchema ?? each.parameters ?? {} })),
      userTexts: parts.flatMap(({ text }) => text ?? []),
      results: parts.flatMap(({ functionResponse }) => (functionResponse ? JSON.stringify(functionResponse) : [])),
      answerSchema: generationConfig?.responseJsonSchema,
    }
  },

  whole: (reply) => frameOf(reply, partsOf(reply), true),

  stream: (reply) =>
    partsOf(reply)
      .map((part, index, all) => `data: ${JSON.stringify(frameOf(reply, [part], index === all.length - 1))}\r\n\r\n`)
      .join(''),

  error: ({ status, message }) => ({
    error: { code: status, message, status: STATUS_NAMES[status] ?? (status >= 500 ? 'INTERNAL' : 'INVALID_ARGUMENT') },
  }),
}

function partsOf({ reasoning, text, call }: Reply): object[] {
  return [
    { text: reasoning, thought: true },
    ...(text ? [{ text }] : []),
    ...(call ? [{ functionCall: { name: call.name, args: call.input }, thoughtSignature: btoa('scripted') }] : []),
  ]
}

function frameOf({ id, model, usage }: Reply, parts: object[], isLast: boolean): object {
  const promptOnly = { promptTokenCount: allInput(usage), totalTokenCount: allInput(usage) }
  const complete = {
    ...promptOnly,
    cachedContentTokenCount: usage.cacheRead,
    candidatesTokenCount: usage.visibleOutput,
    thoughtsTokenCount: usage.reasoning,
    totalTokenCount: allInput(usage) + allOutput(usage),
  }
  return {
    candidates: [{ content: { role: 'model', parts }, index: 0, finishReason: isLast ? 'STOP' : undefined }],
    usageMetadata: isLast ? complete : promptOnly,
    modelVersion: model,
    responseId: id,
  }
}
