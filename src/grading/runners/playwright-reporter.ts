// Copied into sandboxes as a single file, so it imports only Node's own modules.
import { writeSync } from 'node:fs'
import type { Reporter, TestCase, TestError, TestResult } from '@playwright/test/reporter'
import type { RunnerEvent } from './events.js'

// Playwright reports a dead worker or browser as a failed test, and only this text tells them apart.
const CRASH = /^(Error: )?(worker process exited unexpectedly|browserType\.launch:)/

function send(event: RunnerEvent): void {
  writeSync(3, `${JSON.stringify(event)}\n`)
}

function brief(error: TestError | undefined): string {
  return (error?.message ?? error?.value ?? 'it was expected to fail').slice(0, 2000)
}

export default class GradingReporter implements Reporter {
  constructor() {
    send({ type: 'start' })
  }

  printsToStdio(): boolean {
    return true
  }

  onTestEnd(test: TestCase, result: TestResult): void {
    const message = brief(result.error)
    const thrownAt = result.error?.stack?.match(/(?<=^\s+at .*\/)[^/\n]+:\d+:\d+/gm)?.join()
    if (result.status === 'skipped' || result.status === 'interrupted') send({ type: 'skipped' })
    else if (result.status === test.expectedStatus) send({ type: 'passed' })
    else if (CRASH.test(message)) send({ type: 'crashed', message })
    else
      send({
        type: 'failed',
        failure: { title: test.title, file: test.location.file, line: test.location.line, message, thrownAt },
      })
  }

  onError(error: TestError): void {
    send({ type: 'crashed', message: brief(error) })
  }

  onEnd(): void {
    send({ type: 'end' })
  }
}
