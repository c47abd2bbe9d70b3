import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { oneLine } from '../../text.js'
import { type Failure, type RunnerEvent, runnerEventSchema } from './events.js'

/** Only `failed` can catch a bug. A crash or a hang says nothing about the app. */
export type TestOutcome = (
  | { kind: 'passed'; passed: number; skipped: number }
  | { kind: 'failed'; failure: Failure }
  | { kind: 'crashed' | 'not-started'; message: string }
  | { kind: 'hung' }
  | { kind: 'empty' }
) & {
  /** What the tests asked of a simulated device, and it lacks. */
  gaps?: string[]
}

export async function readEvents(report: Readable, onEvent: () => void): Promise<RunnerEvent[]> {
  const events: RunnerEvent[] = []
  for await (const line of createInterface({ input: report })) {
    events.push(parseEvent(line))
    onEvent()
  }
  return events
}

/** `output` is the runner's last words, for when it died without reporting. */
export function outcomeOf(events: RunnerEvent[], output: string): TestOutcome {
  if (events.length === 0) return { kind: 'not-started', message: output }
  const failed = events.find((event) => event.type === 'failed')
  if (failed) return { kind: 'failed', failure: failed.failure }
  const crashed = events.find((event) => event.type === 'crashed')
  if (crashed) return { kind: 'crashed', message: crashed.message }
  if (events.at(-1)?.type !== 'end') return { kind: 'crashed', message: output || 'it exited early' }

  const tally = (type: RunnerEvent['type']): number => events.filter((event) => event.type === type).length
  return tally('passed') === 0
    ? { kind: 'empty' }
    : { kind: 'passed', passed: tally('passed'), skipped: tally('skipped') }
}

export function describeOutcome(outcome: TestOutcome): string {
  switch (outcome.kind) {
    case 'passed':
      return 'the tests passed'
    case 'failed':
      return `"${oneLine(outcome.failure.title, 100)}" failed: ${oneLine(outcome.failure.message, 240)}`
    case 'crashed':
      return `the runner crashed: ${oneLine(outcome.message, 240)}`
    case 'not-started':
      return `the runner did not start: ${oneLine(outcome.message, 400)}`
    case 'hung':
      return 'the tests hung (BENCHMARK_GRADE_TIMEOUT_SECONDS)'
    case 'empty':
      return 'no test ran'
  }
}

function parseEvent(line: string): RunnerEvent {
  try {
    return runnerEventSchema.parse(JSON.parse(line))
  } catch {
    return { type: 'crashed', message: 'something else wrote to the runner’s report' }
  }
}
