// Copied into sandboxes as a single file, so it imports nothing. It runs in a worker, and reports to wdio-entry.js.
import type { RunnerEvent } from './events.js'

interface Payload {
  title?: string
  file?: string
  error?: { message?: string }
}

export interface WorkerMessage {
  name?: string
  event?: RunnerEvent
  content?: { message?: string; hasTests?: boolean }
}

function send(event: RunnerEvent): void {
  process.send?.({ event } satisfies WorkerMessage)
}

export default class GradingReporter {
  readonly isSynchronised = true

  emit(name: string, { title = '', file, error }: Payload): void {
    if (name === 'test:pass') send({ type: 'passed' })
    else if (name === 'test:pending') send({ type: 'skipped' })
    else if (name === 'runner:end') send({ type: 'end' })
    else if (name === 'test:fail' || name === 'test:retry' || (name === 'hook:end' && error)) {
      send({ type: 'failed', failure: { title, file, message: String(error?.message).slice(0, 2000) } })
    }
  }
}
