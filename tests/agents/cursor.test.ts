// Cursor's CLI needs its maker's service, so these streams are written from its documents and others' reports.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cursor } from '../../src/agents/adapters/cursor.js'
import { buckets, flagValue, launchRequest, readWritten } from './written-stream.js'

const read = (lines, end = {}) => readWritten(cursor.createReader(), lines, end)
const say = (text) => ({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text }] } })
const tool = (call_id, name, args, result) => [
  { type: 'tool_call', subtype: 'started', call_id, tool_call: { toolCallId: call_id, [name]: { args } } },
  { type: 'tool_call', subtype: 'completed', call_id, tool_call: { toolCallId: call_id, [name]: { args, result } } },
]
const result = {
  type: 'result',
  subtype: 'success',
  is_error: false,
  result: 'Looking.Done.',
  usage: { inputTokens: 120, outputTokens: 30, cacheReadTokens: 400, cacheWriteTokens: 5 },
}
const session = [
  { type: 'system', subtype: 'init', model: 'Auto', session_id: 's' },
  { type: 'user', message: { content: [{ type: 'text', text: 'Fix it.' }] } },
  { type: 'thinking', subtype: 'delta', text: 'Run ' },
  { type: 'thinking', subtype: 'delta', text: 'it.' },
  { type: 'thinking', subtype: 'completed' },
  say('Looking.'),
  ...tool(
    'a\nb',
    'shellToolCall',
    { command: 'npm test' },
    { failure: { exitCode: 1, stdout: 'rate limit', stderr: '!' } },
  ),
  ...tool('c', 'editToolCall', { path: 'cart.ts' }, { success: { linesAdded: 1 } }),
  say('Done.'),
  result,
]

test('a session gives its events, usage and last message', async () => {
  expect(await read(session)).toMatchObject({
    outcome: { kind: 'completed' },
    model: 'Auto',
    usage: { ...buckets(120, 400, 5, 30), costUsd: null, partial: false },
    malformedLines: 0,
    events: [
      { type: 'reasoning', text: 'Run it.' },
      { type: 'message', text: 'Looking.' },
      { type: 'tool-call', id: 'a\nb', kind: 'shell', command: 'npm test' },
      { type: 'tool-result', id: 'a\nb', status: 'error', exitCode: 1, output: 'rate limit!' },
      { type: 'tool-call', kind: 'write', paths: ['cart.ts'] },
      { type: 'tool-result', status: 'ok' },
      { type: 'message', text: 'Done.' },
    ],
  })
})

test.for([
  ['webFetchToolCall', {}, { rejected: { reason: '' } }, 'web', 'denied'],
  ['editToolCall', {}, { writePermissionDenied: {} }, 'write', 'denied'],
  ['shellToolCall', {}, { isBackground: false, success: { exitCode: 0 } }, 'shell', 'ok'],
  [
    'mcpToolCall',
    { providerIdentifier: 'playwright', toolName: 'click' },
    { success: { isError: true } },
    'browser',
    'error',
  ],
  ['newToolCall', {}, undefined, 'other', 'unknown'],
])('%s is classified, even without its start', async ([name, args, verdict, kind, status]) => {
  expect((await read(tool('1', name, args, verdict).slice(1))).events).toMatchObject([{ kind }, { status }])
})

test('usage is unknown without a result that has it, and partial with a sub-agent', async () => {
  expect(await read(session.slice(0, -1), { exitCode: null })).toMatchObject({
    usage: null,
    outcome: { kind: 'unknown' },
  })
  expect(await read([{ ...result, usage: undefined }])).toMatchObject({ usage: null, outcome: { kind: 'completed' } })
  expect((await read([...tool('1', 'taskToolCall', {}, { success: {} }), result])).usage.partial).toBe(true)
})

test.for([
  ["\u001b[31mError: Authentication required. Please run 'agent login' first.\u001b[0m", 'auth'],
  ['⚠ Warning: The provided API key is invalid.\nIt was loaded from CURSOR_API_KEY.', 'auth'],
  ["Error: You've hit your usage limit\n  spendLimitHit: false", 'quota'],
  ['RetriableError: [resource_exhausted] Error', 'rate-limit'],
  ['Error: RetriableError: [unavailable] Error', 'overload'],
  ['RetriableError: Connection stalled', 'network'],
  ['NonRetriableError: the conversation is too long', undefined],
  ['the test says authentication required', undefined],
])('%j on standard error is the outage %s, unless a result follows', async ([stderr, cause]) => {
  const expected = cause ? { kind: 'outage', cause } : { kind: 'unknown' }
  expect((await read([say('Hi')], { exitCode: 1, stderr })).outcome).toMatchObject(expected)
  expect((await read(session, { stderr })).outcome).toEqual({ kind: 'completed' })
})

test('a session that is cut anywhere has no usage and only the events before the cut', async () => {
  const text = session.map((line) => JSON.stringify(line)).join('\n')
  const whole = (await read(session)).events.slice(1)
  const property = fc.asyncProperty(fc.nat(text.length - 1), async (length) => {
    const { usage, events } = await read([text.slice(0, length)], { exitCode: null })
    expect(usage).toBeNull()
    expect(events.slice(1)).toEqual(whole.slice(0, events.slice(1).length))
  })
  await fc.assert(property, { seed: 1, numRuns: 40 })
})

test('web tools are off unless allowed', () => {
  const denied = (launch) => JSON.parse(launch.homeFiles['.cursor/cli-config.json']).permissions.deny
  const [closed, open] = [false, true].map((allowWeb) => cursor.launch(launchRequest({ allowWeb })))
  expect(denied(closed)).toEqual(['WebFetch(*)'])
  expect(flagValue(closed.arguments, '--header')).toContain('web_search_tool_call')
  expect(denied(open)).toEqual([])
  expect(open.arguments).not.toContain('--header')
})

test('a key is kept in memory, a login is not, and an endpoint is refused', () => {
  const sources = cursor.credentials(launchRequest())
  const storeOf = (credential) => cursor.launch(launchRequest({ credential })).variables.AGENT_CLI_CREDENTIAL_STORE
  expect(storeOf(sources[0])).toBe('memory')
  expect(storeOf(sources.at(-1))).toBeUndefined()
  expect(cursor.findProblem(launchRequest())).toBeUndefined()
  expect(cursor.findProblem(launchRequest({ baseUrl: 'http://127.0.0.1:1' }))).toContain('BENCHMARK_CURSOR_BASE_URL')
})
