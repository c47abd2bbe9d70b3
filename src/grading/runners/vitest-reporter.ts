// Copied into sandboxes as a single file, so it imports only Node's own modules.
import { writeSync } from 'node:fs'
import { basename } from 'node:path'
import type { Reporter, SerializedError, TestCase, TestModule } from 'vitest/node'
import type { RunnerEvent } from './events.js'

function send(event: RunnerEvent): void {
  writeSync(3, `${JSON.stringify(event)}\n`)
}

function brief(errors: readonly { message?: string }[]): string {
  return String(errors[0]?.message).slice(0, 2000)
}

export default class GradingReporter implements Reporter {
  onTestRunStart(): void {
    send({ type: 'start' })
  }

  onTestCaseResult(test: TestCase): void {
    const result = test.result()
    // A test's own `retry` option beats the command line's.
    if (result.state === 'failed' || test.diagnostic()?.flaky) {
      send({
        type: 'failed',
        failure: { title: test.fullName, file: test.module.moduleId, message: brief(result.errors ?? []) },
      })
    } else {
      send({ type: result.state === 'passed' ? 'passed' : 'skipped' })
    }
  }

  onTestRunEnd(modules: readonly TestModule[], unhandledErrors: readonly SerializedError[]): void {
    for (const module of modules) {
      const errors = [module, ...module.children.allSuites()].flatMap((suite) => suite.errors())
      if (errors.length === 0) continue
      // Vitest 3 has no relative id.
      const title = module.relativeModuleId ?? basename(module.moduleId)
      send({
        type: 'failed',
        failure: { title, file: module.moduleId, message: brief(errors) },
      })
    }
    if (unhandledErrors.length > 0) send({ type: 'crashed', message: brief(unhandledErrors) })
    send({ type: 'end' })
  }
}
