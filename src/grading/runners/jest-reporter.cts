// Copied into sandboxes as a single file, so it imports only Node's own modules. Every Jest can load CommonJS.
import fs = require('node:fs')

type RunnerEvent = import('./events.js', { with: { 'resolution-mode': 'import' }}).RunnerEvent

interface FileResult {
  testFilePath: string
  testExecError?: { message?: string }
  failureMessage?: string | null
  testResults: {
    ancestorTitles: string[]
    title: string
    status: string
    failureMessages: string[]
    invocations?: number
  }[]
}

// The tests run in this process, and may put a spy on `fs`.
const { writeSync } = fs
const { exit } = process

function send(event: RunnerEvent): void {
  writeSync(3, `${JSON.stringify(event)}\n`)
}

function fail(title: string, file: string, message: unknown): void {
  send({ type: 'failed', failure: { title, file, message: String(message).slice(0, 2000) } })
  exit(1)
}

class GradingReporter {
  onRunStart(): void {
    send({ type: 'start' })
  }

  onTestResult(_test: unknown, { testFilePath: file, testExecError, failureMessage, testResults }: FileResult): void {
    for (const { ancestorTitles, title, status, failureMessages, invocations = 1 } of testResults) {
      const message = failureMessages[0] ?? 'it passed only on a retry'
      if (status === 'failed' || invocations > 1) fail([...ancestorTitles, title].join(' > '), file, message)
      send({ type: status === 'passed' ? 'passed' : 'skipped' })
    }
    if (testExecError) fail(file.split('/').at(-1) ?? file, file, testExecError.message || failureMessage)
  }

  onRunComplete(): void {
    send({ type: 'end' })
  }
}

export = GradingReporter
