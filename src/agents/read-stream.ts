import { parseObject } from '../json-file.js'
import type { Account, StreamEnd, StreamReader } from './adapter.js'
import { type AgentEvent, agentEventSchema } from './events.js'
import { linesOf } from './lines.js'

export type Reading = Omit<Account, 'events'> & { malformedLines: number }

/** Feeds a transcript to a reader. Events are handed on one by one, so no length of transcript fills the memory. */
export async function readStream(
  transcript: string,
  reader: StreamReader,
  end: StreamEnd,
  onEvent: (event: AgentEvent) => void | Promise<void>,
): Promise<Reading> {
  let malformedLines = 0
  const eventsOf = (line: string | undefined): AgentEvent[] => {
    try {
      const object = parseObject(line)
      if (object) return reader.read(object).map((event) => agentEventSchema.parse(event))
      if (line !== undefined && reader.readText) reader.readText(line)
      if (line === undefined || !reader.readText || line.startsWith('{"')) malformedLines++
    } catch {
      malformedLines++
    }
    return []
  }

  for await (const line of linesOf(transcript)) {
    if (line !== '') for (const event of eventsOf(line)) await onEvent(event)
  }
  const { events = [], ...account } = await reader.finish(end)
  for (const event of events) await onEvent(event)
  return { ...account, malformedLines }
}
