import { createReadStream } from 'node:fs'
import { open, rm, stat } from 'node:fs/promises'
import { text } from 'node:stream/consumers'
import type { StreamEnd, StreamReader } from '../agents/adapter.js'
import type { CommandAgent } from '../agents/agent.js'
import { createGenericReader } from '../agents/generic-reader.js'
import type { Profile } from '../agents/profile.js'
import { type Reading, readStream } from '../agents/read-stream.js'
import type { Redactor } from '../sandbox/redact.js'
import { readEvents, storableEvent } from '../store/events.js'
import type { Observation } from '../store/observation-schema.js'
import { writeTrajectory } from '../store/trajectory.js'
import { oneLine } from '../text.js'
import type { Outage } from '../vendors/failures.js'
import { Activity } from './activity.js'
import { accountFor, type BrowserTime, withBrowserTime } from './token-usage.js'

export interface Logs {
  transcript: string
  stderr: string
  events: string
  trajectory: string
}

/** What the hosts of a hunt's app and browsers add to the agent's own account. */
export interface HostReport {
  hostOutage?: Outage
  browserTime?: BrowserTime
}

export interface ObserveRequest extends Omit<StreamEnd, 'stderr'>, HostReport {
  logs: Logs
  prompt: string
  sessionId: string
}

const STDERR_TAIL_BYTES = 8000
const WRITE_CHARS = 50_000

/** Reads what an agent printed, and writes its events and its trajectory. */
export async function observe(
  agent: CommandAgent,
  profile: Profile,
  request: ObserveRequest,
  redactor: Redactor,
): Promise<Observation> {
  const { logs } = request
  const start = Math.max(0, (await stat(logs.stderr)).size - STDERR_TAIL_BYTES)
  const end = { ...request, stderr: await text(createReadStream(logs.stderr, { start })) }

  const ownReader = profile.adapter?.createReader?.()
  let read = await readWith(ownReader ?? createGenericReader(), logs, end, redactor)
  // A command of the user's may run a known CLI without its JSON output.
  const foundNothing = read.activity.eventCount === 0 && read.usage === null && read.outcome.kind !== 'outage'
  if (ownReader && agent.template !== undefined && foundNothing)
    read = await readWith(createGenericReader(), logs, end, redactor)

  const { activity } = read
  const outcome = request.hostOutage ? ({ kind: 'outage', ...request.hostOutage } as const) : read.outcome
  const model = read.model === undefined ? (agent.model ?? null) : oneLine(read.model, 200)
  // What a refused request used is nothing that a stand-in figure could speak for.
  const pricing = outcome.kind === 'outage' ? { ...profile.pricing, fallbackTokens: undefined } : profile.pricing
  const tokenUsage = withBrowserTime(accountFor(read.usage, pricing), request.browserTime)
  const lastWords = outcome.kind === 'error' ? outcome.message : request.exitCode ? decisiveLine(end.stderr) : ''
  await writeTrajectory(logs.trajectory, {
    sessionId: request.sessionId,
    agent: { name: agent.name, version: agent.version ?? null, model },
    prompt: redactor.text(request.prompt),
    events: readEvents(logs.events),
    usage: tokenUsage,
    notes: tokenUsage.partial ? 'The token counts are partial: more may have been used.' : undefined,
  })
  return {
    outcome: 'message' in outcome ? { ...outcome, message: oneLine(redactor.text(outcome.message), 300) } : outcome,
    tokenUsage,
    telemetry: activity.telemetry(model, read.malformedLines),
    finalAnswer: activity.finalAnswer,
    lastWords: oneLine(redactor.text(lastWords), 300) || undefined,
  }
}

/** A crash ends with its stack, so the line that names the error is better than the last. */
function decisiveLine(stderr: string): string {
  const lines = stderr.trim().split('\n')
  return lines.findLast((line) => /^\s*(\w*Error|error|fatal)\b/.test(line)) ?? lines.at(-1) ?? ''
}

async function readWith(
  reader: StreamReader,
  logs: Logs,
  end: StreamEnd,
  redactor: Redactor,
): Promise<Reading & { activity: Activity }> {
  const activity = new Activity()
  const file = await open(logs.events, 'w')
  let unwritten = ''
  try {
    const reading = await readStream(logs.transcript, reader, end, async (raw) => {
      const event = storableEvent(raw, redactor)
      activity.add(event)
      unwritten += `${JSON.stringify(event)}\n`
      if (unwritten.length < WRITE_CHARS) return
      await file.appendFile(unwritten)
      unwritten = ''
    })
    await file.appendFile(unwritten)
    return { ...reading, activity }
  } finally {
    await file.close()
    if (activity.eventCount === 0) await rm(logs.events)
  }
}
