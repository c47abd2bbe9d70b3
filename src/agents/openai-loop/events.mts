import { z } from 'zod'

/** What the loop prints, one JSON line each. */
export const loopEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('reply'),
    model: z.string().optional(),
    reasoning: z.string().optional(),
    text: z.string().optional(),
    /** Of this request, as the endpoint sent it. */
    usage: z.unknown().optional(),
  }),
  z.object({
    type: z.literal('tool-call'),
    id: z.string(),
    name: z.string(),
    input: z.record(z.string(), z.unknown()),
  }),
  z.object({
    type: z.literal('tool-result'),
    id: z.string(),
    status: z.enum(['ok', 'error']),
    exitCode: z.int().optional(),
    output: z.string(),
  }),
  /** An HTTP error. The request may be tried again. */
  z.object({ type: z.literal('refusal'), status: z.int() }),
  z.object({
    type: z.literal('failure'),
    message: z.string(),
    status: z.int().optional(),
    code: z.string().optional(),
    unreachable: z.boolean().optional(),
  }),
  z.object({ type: z.literal('end'), reason: z.enum(['completed', 'iteration-limit']) }),
])

export type LoopEvent = z.infer<typeof loopEventSchema>
export type Failure = Extract<LoopEvent, { type: 'failure' }>
export type ToolResult = Omit<Extract<LoopEvent, { type: 'tool-result' }>, 'type' | 'id'>

export function print(event: LoopEvent): void {
  process.stdout.write(`${JSON.stringify(event)}\n`)
}
