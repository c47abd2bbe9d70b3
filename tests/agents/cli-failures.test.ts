import { expect, test } from 'vitest'
import { createCodexReader } from '../../src/agents/adapters/codex-reader.js'
import { createGeminiReader } from '../../src/agents/adapters/gemini-reader.js'
import { buckets, readWritten } from './written-stream.js'

// Failures that no recording has, worded as in each CLI's source.

const outcomeFor = (cause) => (cause ? { kind: 'outage', cause } : { kind: 'error' })
const opening = [{ type: 'thread.started', thread_id: 't' }, { type: 'turn.started' }]

test.for([
  ["You've hit your usage limit. Try again later.", 'quota'],
  ['Quota exceeded. Check your plan and billing details.', 'quota'],
  ['Your access token could not be refreshed. Please log out and sign in again.', 'auth'],
  ['Selected model is at capacity. Please try a different model.', 'overload'],
  ["We're currently experiencing high demand, which may cause temporary errors.", 'overload'],
  ['stream disconnected before completion: Rate limit reached for gpt-5.5', 'rate-limit'],
  ['stream disconnected before completion: error sending request', 'network'],
  ["Codex ran out of room in the model's context window.", undefined],
])('Codex failing with %j is the outage %s', async ([message, cause]) => {
  const { outcome } = await readWritten(createCodexReader(), [...opening, { type: 'turn.failed', error: { message } }])
  expect(outcome).toMatchObject(outcomeFor(cause))
})

test('Codex, when killed, is in an outage only if it had not recovered', async () => {
  const command = { id: '1', type: 'command_execution', command: 'npm test' }
  const retry = { type: 'error', message: 'Reconnecting... 1/5 (unexpected status 503 Service Unavailable)' }
  const [started, completed] = ['item.started', 'item.completed'].map((type) => ({ type, item: command }))
  const kindAfter = async (...lines) =>
    (await readWritten(createCodexReader(), [...opening, ...lines], { exitCode: null })).outcome.kind
  expect(await kindAfter(started, retry, completed)).toBe('outage')
  expect(await kindAfter(retry, started)).toBe('unknown')
})

test.for([
  ['Error', '[API Error: API key not valid. Please pass a valid API key.]', 400 % 256, 'auth'],
  ['TerminalQuotaError', '[API Error: no more]', 1, 'quota'],
  ['Error', '[API Error: You have exhausted your daily quota on this model.]', 429 % 256, 'quota'],
  ['Error', '[API Error: You exceeded your current quota. Please retry in 20s.]', 429 % 256, 'rate-limit'],
  ['Error', '[API Error: exception TypeError: fetch failed sending request]', 1, 'network'],
  ['Error', '[API Error: The input token count exceeds the maximum]', 400 % 256, undefined],
])('Gemini CLI failing with %s %j and status %i is the outage %s', async ([type, message, exitCode, cause]) => {
  const result = { type: 'result', status: 'error', error: { type, message } }
  expect((await readWritten(createGeminiReader(), [result], { exitCode })).outcome).toMatchObject(outcomeFor(cause))
})

test('Gemini CLI without a result is in an outage if it could not sign in, or was never answered', async () => {
  const outcomeOf = async (lines, end) => (await readWritten(createGeminiReader(), lines, end)).outcome
  const retrying = { exitCode: null, stderr: 'Attempt 1 failed with status 429. Retrying with backoff...' }
  expect(await outcomeOf([], { exitCode: 41 })).toMatchObject(outcomeFor('auth'))
  expect(await outcomeOf([], retrying)).toMatchObject(outcomeFor('rate-limit'))
  const cancelled = { type: 'result', status: 'error', error: { message: 'Operation cancelled.' } }
  expect(await outcomeOf([cancelled], retrying)).toMatchObject(outcomeFor('rate-limit'))
  expect(await outcomeOf([{ type: 'message', role: 'assistant', content: 'Hi' }], retrying)).toEqual({
    kind: 'unknown',
  })
})

test("after a kill, each reply in Gemini CLI's session file counts once", async () => {
  const reply = (id) => JSON.stringify({ id, tokens: { input: 100, cached: 60, output: 5, thoughts: 2, total: 107 } })
  const files = { 'home/.gemini/tmp/project/chats/session-1.jsonl': ['a', 'a', 'b'].map(reply).join('\n') }
  const { usage } = await readWritten(createGeminiReader(), [], { exitCode: null, files })
  expect(usage).toMatchObject({ ...buckets(80, 120, 0, 14), partial: true })
})
