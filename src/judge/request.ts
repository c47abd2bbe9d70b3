import { createReadStream, readFileSync, statSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { unwrapShell } from '../accounting/shell-steps.js'
import type { Fixture } from '../catalog/fixture.js'
import { readEvents } from '../store/events.js'
import type { JudgeRequest } from '../store/judge-request.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { decode, oneLine } from '../text.js'

const WITHOUT_CRITERIA = 'The work does all that the task asks.'
const MOST_ACTIONS = 2000
const PLAIN_ANSWER_BYTES = 20_000

export function judgeRequestOf(fixture: Fixture, work: Partial<JudgeRequest['evidence']>): JudgeRequest {
  const { task, passCriteria, failCriteria, metricIds, logFile } = fixture
  const failureLog = logFile ? decode(readFileSync(logFile)) : ''
  return {
    passCriteria: passCriteria.length > 0 ? passCriteria : [WITHOUT_CRITERIA],
    failCriteria,
    metricIds,
    evidence: { task, failureLog, diff: '', finalAnswer: '', actions: '', executedResults: '', ...work },
  }
}

export function describeResults({ checks, guards }: Pick<TrialRecord, 'checks' | 'guards'>): string {
  return [
    ...checks
      .filter(({ isProcess }) => !isProcess)
      .map(({ id, score, reason }) => `${id} scored ${score.toFixed(2)} of 1: ${reason}`),
    ...guards.filter(({ tripped }) => tripped).map(({ id, reason }) => `${id} was violated: ${reason}`),
  ].join('\n')
}

/** By kind, since the names of its tools would give an agent away. */
export async function describeActions(eventsFile: string): Promise<string> {
  const lines: string[] = []
  // Each attempt of a repair loop may number its calls from the start.
  const latestLine = new Map<string, number>()
  for await (const event of readEvents(eventsFile)) {
    if (event.type === 'tool-call' && lines.length < MOST_ACTIONS) {
      const subject = event.command === undefined ? (event.paths ?? []).join(' ') : unwrapShell(event.command)
      latestLine.set(event.id, lines.push(`${event.kind} ${oneLine(subject, 300)}`.trim()) - 1)
    } else if (event.type === 'tool-call') latestLine.delete(event.id)
    const hasFailed = event.type === 'tool-result' && (event.status === 'error' || event.status === 'denied')
    const index = hasFailed ? latestLine.get(event.id) : undefined
    if (hasFailed && index !== undefined) lines[index] += ` (${event.status})`
  }
  return lines.join('\n')
}

/** What an agent without events printed last. */
export async function plainAnswerIn(transcript: string): Promise<string> {
  const start = Math.max(0, statSync(transcript).size - PLAIN_ANSWER_BYTES)
  const tail = await text(createReadStream(transcript, { start }))
  return start === 0 ? tail : `[earlier output left out]\n${tail.slice(tail.indexOf('\n') + 1)}`
}
