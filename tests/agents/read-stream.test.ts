import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { linesOf, MAX_LINE_BYTES } from '../../src/agents/lines.js'
import { readStream } from '../../src/agents/read-stream.js'
import { temporaryFolder } from '../support/project.js'

test('malformed, overlong and unreadable lines are counted, and the others are still read', async () => {
  const lines = [
    '{"text":"é"}\r',
    '',
    'prose',
    '{"text":',
    `{"text":"${'x'.repeat(MAX_LINE_BYTES)}"}`,
    '{"text":7}',
    '{"text":"last"}',
  ]
  const reader = {
    read: ({ text }) => [{ type: 'message', text }],
    finish: () => ({ outcome: { kind: 'unknown' }, usage: null }),
  }
  const texts = []
  const reading = await readStream(`${temporaryFolder({ log: lines.join('\n') })}/log`, reader, {}, ({ text }) =>
    texts.push(text),
  )
  expect([texts, reading.malformedLines]).toEqual([['é', 'last'], 4])
})

test('a link or a FIFO that an agent left in place of a file has no lines', async () => {
  const dir = temporaryFolder({ file: 'a line' })
  symlinkSync('file', `${dir}/link`)
  execFileSync('mkfifo', [`${dir}/fifo`])
  const found = []
  for (const name of ['file', 'link', 'fifo'])
    for await (const line of linesOf(`${dir}/${name}`)) found.push([name, line])
  expect(found).toEqual([['file', 'a line']])
})
