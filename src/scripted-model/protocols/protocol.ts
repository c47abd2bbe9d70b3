import { z } from 'zod'
import type { JsonSchema } from '../json-schema.js'
import type { ReplyUsage } from '../usage.js'

/** One vendor's wire format. */
export interface Protocol {
  name: 'responses' | 'messages' | 'gemini' | 'chat'
  /** Matches the end of a request's path. */
  route: RegExp
  hasCacheWrites: boolean
  /** Throws for a body of another shape. */
  read(body: unknown, path: string): Conversation
  /** The reply to a request that does not stream. */
  whole(reply: Reply): object
  stream(reply: Reply): string
  error(failure: Failure): object
}

export interface Conversation {
  model: string
  streams: boolean
  tools: Tool[]
  userTexts: string[]
  /** What each tool call so far gave, in order. */
  results: string[]
  /** Set when the answer must be JSON. */
  answerSchema?: JsonSchema
}

export interface Tool {
  name: string
  namespace?: string
  /** Absent for a tool that takes plain text. */
  parameters?: JsonSchema
}

export interface Call {
  name: string
  namespace?: string
  input: Record<string, unknown> | string
}

export interface Reply {
  /** Letters and digits, different in every reply. */
  id: string
  model: string
  reasoning: string
  text?: string
  call?: Call
  usage: ReplyUsage
}

export interface Failure {
  status: number
  message: string
  code?: string
}

/** The text of a content field, which is a string or a list of parts. */
export const contentText = z
  .union([
    z.string(),
    z.array(z.object({ text: z.string().optional() })).transform((parts) => parts.map(({ text }) => text).join('\n')),
  ])
  .catch('')

export function argumentsOf({ input }: Call): string {
  return typeof input === 'string' ? input : JSON.stringify(input)
}

export function namedEvents(events: { type: string; [field: string]: unknown }[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
}
