import OpenAI, { APIConnectionError, APIError } from 'openai'
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions'
import type { ReasoningEffort } from 'openai/resources/shared'
import { z } from 'zod'
import { type Failure, print } from './events.mjs'
import { fetchWithPlainErrors } from './fetch.mjs'
import { type Reply, readReply } from './reply.mjs'
import { TOOL_DEFINITIONS } from './tools.mjs'

export interface Endpoint {
  apiKey?: string
  baseUrl?: string
  model: string
  effort?: string
}

export type Ask = (messages: ChatCompletionMessageParam[]) => Promise<Reply>

const errorBodySchema = z.object({ error: z.looseObject({ message: z.string() }) })
const statusSchema = z.int().min(400).catch(502)

export function connect({ apiKey, baseUrl, model, effort }: Endpoint): Ask {
  const client = new OpenAI({
    apiKey,
    baseURL: baseUrl,
    // The client retries in silence. A run that is killed meanwhile must still show whose fault the wait was.
    async fetch(input, init) {
      const response = await fetchWithPlainErrors(input, init)
      if (!response.ok) print({ type: 'refusal', status: response.status })
      return response
    },
  })

  return async (messages) => {
    const request = {
      model,
      messages,
      tools: TOOL_DEFINITIONS,
      reasoning_effort: effort as ReasoningEffort | undefined,
    }
    const body: unknown = await client.chat.completions.create(request).catch((error: unknown) => {
      // The client does not wrap the error of a connection that breaks after the headers.
      throw error instanceof TypeError && error.cause ? new APIConnectionError({ cause: error }) : error
    })
    // A gateway that has already sent its 200 reports the provider's failure in the body.
    const failed = errorBodySchema.safeParse(body).data?.error
    if (failed) throw new APIError(statusSchema.parse(failed.code), failed, undefined, undefined)
    return readReply(body)
  }
}

export function failureOf(error: unknown): Failure {
  const failure = { type: 'failure', message: describe(error) } as const
  if (error instanceof APIConnectionError) return { ...failure, unreachable: true }
  if (error instanceof APIError) return { ...failure, status: error.status, code: error.code?.toString() }
  return failure
}

function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  return error.cause ? `${error.message} (${describe(error.cause)})` : error.message
}
