// Copied into sandboxes as a single file, so it imports only Node's own modules.
import { writeSync } from 'node:fs'
import path from 'node:path'
import type { TestEvent } from 'node:test/reporters'
import { fileURLToPath } from 'node:url'
import type { RunnerEvent } from './events.js'

type TestError = Error & { failureType?: string; signal?: string | null; cause?: { message?: string } }

function send(event: RunnerEvent): void {
  writeSync(3, `${JSON.stringify(event)}\n`)
}

function finish(event: RunnerEvent): never {
  send(event)
  process.exit(1)
}

export default async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  send({ type: 'start' })
  const titles: string[] = []
  let printed = ''
  for await (const { type, data } of events) {
    if (type === 'test:stderr') printed = (printed + data.message).slice(-2000)
    if (type === 'test:start') titles.splice(data.nesting, titles.length, data.name)
    if (type !== 'test:pass' && type !== 'test:fail') continue
    const file = data.file?.startsWith('file:') ? fileURLToPath(data.file) : data.file
    // Node reports a whole file as a test when it holds none, or when its process ends badly.
    const isFile = path.resolve(data.name) === file
    if (type === 'test:pass' || data.todo !== undefined) {
      const hasRun = data.skip === undefined && data.todo === undefined && !isFile
      if (data.details.type !== 'suite') send({ type: hasRun ? 'passed' : 'skipped' })
      continue
    }
    const { signal, cause, message } = data.details.error as TestError
    if (signal) finish({ type: 'crashed', message: `${data.name} was ended by ${signal}` })
    const title = isFile ? path.basename(data.name) : [...titles.slice(0, data.nesting), data.name].join(' > ')
    const thrown = /^\w*Error\b.*/m.exec(printed)?.[0]
    const reason = (isFile ? thrown : cause?.message) ?? message
    finish({ type: 'failed', failure: { title, file, message: String(reason).slice(0, 2000) } })
  }
  send({ type: 'end' })
  yield ''
}
