import { type AgentEvent, agentEventSchema } from '../agents/events.js'
import { linesOf } from '../agents/lines.js'
import { parseObject } from '../json-file.js'
import type { Redactor } from '../sandbox/redact.js'

/** The whole text is in the transcript. */
const LONGEST_TEXT = 100_000
const MOST_PER_EVENT = 1_000_000

/** A secret that came in pieces is whole again once deltas are joined, so events are masked once more. */
export function storableEvent(event: AgentEvent, redactor: Redactor): AgentEvent {
  let room = MOST_PER_EVENT
  return JSON.parse(JSON.stringify(event), (key, value) => {
    if (typeof value !== 'string') return value
    const text = redactor.text(value)
    const limit = key === 'command' ? MOST_PER_EVENT : Math.max(200, Math.min(LONGEST_TEXT, room))
    room -= Math.min(text.length, limit)
    return text.length > limit ? `${text.slice(0, limit)}… [${text.length - limit} characters left out]` : text
  })
}

export async function* readEvents(file: string): AsyncGenerator<AgentEvent> {
  for await (const line of linesOf(file)) {
    const { data } = agentEventSchema.safeParse(parseObject(line))
    if (data) yield data
  }
}
