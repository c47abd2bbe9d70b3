import { symlinkSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { usageSchema } from '../../src/agents/events.js'
import { createGenericReader } from '../../src/agents/generic-reader.js'
import { temporaryFolder } from '../support/project.js'
import { buckets, readWritten } from './written-stream.js'

const read = (lines, end = {}) => readWritten(createGenericReader(), lines, end)
const usageOf = async (lines, end = {}) => (await read(lines, end)).usage
const request = (input_tokens, output_tokens, rest = {}) => ({ usage: { input_tokens, output_tokens }, ...rest })
const totalOnly = (totalTokens) => ({ ...buckets(null, null, null, null), totalTokens })

describe('usage fields', () => {
  // Each says: 200 uncached, 800 read from the cache, 50 generated, 10 of them reasoning.
  test.for(
    Object.entries({
      'OpenAI chat': {
        usage: {
          prompt_tokens: 1000,
          prompt_tokens_details: { cached_tokens: 800 },
          completion_tokens: 50,
          completion_tokens_details: { reasoning_tokens: 10 },
          total_tokens: 1050,
        },
      },
      'OpenAI Responses': {
        response: { usage: { input_tokens: 1000, input_tokens_details: { cached_tokens: 800 }, output_tokens: 50 } },
      },
      'reasoning that only the total shows': {
        usage: { prompt_tokens: 1000, cached_tokens: 800, completion_tokens: 40, total_tokens: 1050 },
      },
      'a gateway with both names': { prompt_tokens: 1000, cache_read_input_tokens: 800, completion_tokens: 50 },
      Codex: { usage: { input_tokens: 1000, cached_input_tokens: 800, output_tokens: 50 } },
      Anthropic: {
        message: {
          usage: {
            input_tokens: 200,
            cache_read_input_tokens: 800,
            cache_creation_input_tokens: null,
            output_tokens: 50,
          },
        },
      },
      Gemini: {
        usageMetadata: {
          promptTokenCount: 1000,
          cachedContentTokenCount: 800,
          candidatesTokenCount: 40,
          thoughtsTokenCount: 10,
        },
      },
      'Gemini CLI': { stats: { input_tokens: 1000, cached: 800, output_tokens: 40, total_tokens: 1050 } },
      'AI SDK 5': { usage: { inputTokens: 1000, cachedInputTokens: 800, outputTokens: 50, reasoningTokens: 10 } },
      'AI SDK 6': { usage: { inputTokens: 1000, inputTokenDetails: { cacheReadTokens: 800 }, outputTokens: 50 } },
      'our own names': { inputTokens: 200, cachedInputTokens: 800, outputTokens: 50, totalTokens: 250 },
    }),
  )('%s', async ([, line]) => {
    expect(await usageOf([line])).toEqual({ ...buckets(200, 800, 0, 50), costUsd: null, partial: false })
  })

  test('cache writes are a bucket of their own in both conventions', async () => {
    const beside = { input_tokens: 200, cache_creation_input_tokens: 30, output_tokens: 5 }
    const inside = { input_tokens: 230, input_tokens_details: { cache_write_tokens: 30 }, output_tokens: 5 }
    expect(await usageOf([beside, inside])).toMatchObject(buckets(400, 0, 60, 10))
  })

  test('what a line leaves unknown stays null', async () => {
    expect(await usageOf([{ usage: { total_tokens: 90 } }])).toMatchObject(totalOnly(90))
    expect(await usageOf([{ input_tokens: 90 }])).toMatchObject(buckets(90, 0, 0, null))
    expect(await usageOf([buckets(9, null, null, 1)])).toMatchObject(buckets(9, null, null, 1))
    expect(await usageOf([request(10, 5), { total_tokens: 90 }])).toMatchObject(totalOnly(105))
  })

  test.for([
    request(-1, 5),
    request('12', 5),
    request(1.5, 5),
    request(1e30, 5),
    { usage: { prompt_tokens: 10, prompt_tokens_details: { cached_tokens: 11 }, completion_tokens: 1 } },
  ])('nonsense is unknown, even beside sound records: %j', async (line) => {
    expect(await usageOf([request(10, 5), line, 'tokens used: 15'])).toBeNull()
  })

  test('zeros are unknown', async () => {
    expect(await usageOf([request(0, 0, { cost: 0 })])).toBeNull()
  })

  test('output that only mentions tokens or costs gives nothing', async () => {
    const lines = [
      'I think the tokens used: 500 figure is wrong',
      ' ✓ tokens used: 12',
      '  tokens used: 12',
      'tokens used: 12 of 40',
      'tokens used',
      'by the parser are freed',
      '300',
      'input_tokens: 5',
      { stats: { tests: 4, passes: 4 } },
      { item: 'mug', cost: 12, tokens: 3 },
      { text: JSON.stringify(request(1, 1)) },
      { expected: request(1, 1) },
    ]
    expect(await read(lines)).toEqual({ usage: null, outcome: { kind: 'unknown' }, events: [], malformedLines: 0 })
  })
})

describe('adding up', () => {
  test('requests are summed, and the last repeat of an id counts', async () => {
    const repeats = [1, 1, 50].map((output) => ({ message: { id: 'm1', model: 'small', ...request(100, output) } }))
    const { usage, model } = await read([...repeats, request(7, 3), request(7, 3)])
    expect(usage).toMatchObject(buckets(114, 0, 0, 56))
    expect(model).toBe('small')
  })

  test("Anthropic's deltas complete the reply that started", async () => {
    const reply = (id) => [
      { type: 'message_start', message: { id, ...request(100, 1) } },
      { type: 'message_delta', ...request(null, 50) },
    ]
    expect(await usageOf([...reply('a'), ...reply('b')])).toMatchObject(buckets(200, 0, 0, 100))
  })

  test('a long run loses no request', async () => {
    const lines = Array.from({ length: 5000 }, (_, index) => request(2, 1, { id: `r${index >> 1}` }))
    expect(await usageOf(lines)).toMatchObject(buckets(5000, 0, 0, 2500))
  })

  test('a summary replaces the sum, unless it holds no tokens', async () => {
    const summary = request(25, 9, { type: 'result', total_cost_usd: 0.5 })
    expect(await usageOf([request(10, 4), request(10, 4), summary])).toEqual({
      ...buckets(25, 0, 0, 9),
      costUsd: 0.5,
      partial: false,
    })
    expect(await usageOf([request(10, 4), { type: 'result', total_cost_usd: 0.5 }])).toMatchObject({
      inputTokens: 10,
      costUsd: 0.5,
    })
  })

  test('a cost is summed only when every request has one', async () => {
    const paid = request(1, 1, { cost_usd: 0.25 })
    expect((await usageOf([paid, paid])).costUsd).toBe(0.5)
    expect((await usageOf([paid, request(1, 1)])).costUsd).toBeNull()
    expect((await usageOf([paid, request(1, 1), paid, { cost_usd: 0.1 }])).costUsd).toBeNull()
    expect((await usageOf([request(1, 1), { cost_usd: 0.25 }, request(1, 1), { cost_usd: 0.5 }])).costUsd).toBe(0.75)
    expect(await usageOf([request(1, 1, { cost_usd: -1 })])).toMatchObject({ inputTokens: 1, costUsd: null })
  })

  test('a kill, or work that the last summary cannot cover, is partial', async () => {
    const summary = (input) => request(input, 1, { type: 'result' })
    expect((await usageOf([request(1, 1)], { exitCode: null })).partial).toBe(true)
    expect((await usageOf([summary(9), request(1, 1)])).partial).toBe(true)
    expect((await usageOf([summary(9), summary(5)])).partial).toBe(true)
    expect((await usageOf([summary(5), summary(9)], { exitCode: 1 })).partial).toBe(false)
  })
})

describe('footers', () => {
  test.for([
    'tokens used: 12,345',
    'Tokens used 12345',
    'tokens used\r\n12,345\r\nAll done.',
    'Total tokens used: 12.345',
    '\u001b[35mtokens used\u001b[0m\n12\u202f345',
    '[2026-01-02T03:04:05] tokens used: 99\n[2026-01-02T03:04:09] tokens used: 12345',
  ])('%j', async (text) => {
    expect(await usageOf([text])).toMatchObject(totalOnly(12_345))
    expect(await usageOf([], { stderr: text })).toMatchObject(totalOnly(12_345))
  })

  test('buckets beat a footer', async () => {
    expect(await usageOf([request(3, 2), 'tokens used: 9'])).toMatchObject(buckets(3, 0, 0, 2))
  })
})

describe('the sidecar', () => {
  const stated = { ...buckets(7, 6, 5, 4), estimatedCostUsd: 0.1 }
  const withSidecar = (name, content) => usageOf([request(100, 100)], { files: { [`run/${name}`]: content } })

  test.for([
    ['usage.json', `\uFEFF${JSON.stringify(stated, null, 2).replaceAll('\n', '\r\n')}`],
    ['usage.json', JSON.stringify([{ inputTokens: 0, outputTokens: 0 }, { tokenUsage: stated }], null, 2)],
    ['usage.jsonl', `\uFEFF${JSON.stringify({ id: 1, usage: stated })}\r\n`.repeat(2)],
  ])('%s wins over standard output', async ([name, content]) => {
    expect(await withSidecar(name, content)).toEqual({ ...buckets(7, 6, 5, 4), costUsd: 0.1, partial: false })
  })

  test('a torn last line makes it partial', async () => {
    const torn = `${JSON.stringify(stated)}\n{"inputTok`
    expect(await withSidecar('usage.jsonl', torn)).toMatchObject({ inputTokens: 7, partial: true })
  })

  test('one without usage is passed over, and one with nonsense is not', async () => {
    expect((await withSidecar('usage.json', '{"inputTok')).inputTokens).toBe(100)
    expect(await withSidecar('usage.json', { inputTokens: -1, outputTokens: 1 })).toBeNull()
  })

  test('a link is not followed', async () => {
    const runDir = temporaryFolder({ 'other.json': stated })
    symlinkSync('other.json', path.join(runDir, 'usage.json'))
    const account = await createGenericReader().finish({ exitCode: 0, stderr: '', home: runDir, runDir })
    expect(account.usage).toBeNull()
  })
})

describe('opting in', () => {
  const outage = { type: 'outage', cause: 'rate-limit', message: '429' }

  test('our own events pass through, and look-alikes do not', async () => {
    const events = [
      { type: 'tool-call', id: '1', name: 'sh', kind: 'shell', input: {}, command: 'npm test' },
      { type: 'tool-result', id: '1', status: 'ok' },
      { type: 'message', text: 'Done.' },
    ]
    expect((await read([...events, { type: 'tool-call', toolName: 'sh' }])).events).toEqual(events)
  })

  test('an outage counts only as the last word', async () => {
    expect((await read(['working', outage, ''])).outcome).toEqual({
      kind: 'outage',
      cause: 'rate-limit',
      message: '429',
    })
    expect((await read([outage, 'recovered'])).outcome.kind).toBe('unknown')
    expect((await read([outage, { type: 'turn' }])).outcome.kind).toBe('unknown')
    expect((await read(['429 rate limit'], { exitCode: 1, stderr: '401' })).outcome.kind).toBe('unknown')
    expect(await read([{ ...outage, cause: 'bored' }])).toMatchObject({
      outcome: { kind: 'unknown' },
      malformedLines: 1,
    })
  })
})

describe('a known CLI behind a custom command', () => {
  const codex = [
    { type: 'thread.started', thread_id: 't' },
    { type: 'item.completed', item: { id: 'item_0', type: 'agent_message', text: 'Done.' } },
    { type: 'turn.completed', usage: { input_tokens: 10, cached_input_tokens: 4, output_tokens: 2 } },
  ]
  const init = { type: 'system', subtype: 'init', session_id: 's', apiKeySource: 'env', permissionMode: 'default' }
  const reply = { type: 'assistant', message: { content: [{ type: 'text', text: 'Done.' }] } }
  const opencode = (type, part) => ({ type, timestamp: 1, sessionID: 's', part })

  test.for(
    Object.entries({
      Codex: codex,
      'Claude Code': [{ ...init, tools: [] }, reply, { type: 'result', subtype: 'success' }],
      'Claude Code with one result': [{ type: 'result', session_id: 's', modelUsage: {}, result: 'Done.' }],
      Cursor: [init, { type: 'thinking', subtype: 'completed' }, reply, { type: 'result', result: 'Well.Done.' }],
      'Gemini CLI': [
        { type: 'init', timestamp: '2026', session_id: 's', model: 'm' },
        { type: 'message', role: 'assistant', content: 'Done.', delta: true },
        { type: 'result', status: 'success' },
      ],
      OpenCode: [
        opencode('step_start', {}),
        opencode('text', { text: 'Done.' }),
        opencode('step_finish', { reason: 'stop', tokens: { input: 1, output: 1 } }),
      ],
    }),
  )('%s is read by its own reader', async ([, lines]) => {
    const { events, outcome } = await read(['Starting', { level: 'info' }, ...lines])
    expect(events.at(-1)).toEqual({ type: 'message', text: 'Done.' })
    expect(outcome).toEqual({ kind: 'completed' })
  })

  test('the sidecar still wins', async () => {
    expect((await usageOf(codex)).inputTokens).toBe(6)
    expect((await usageOf(codex, { files: { 'run/usage.json': request(99, 1) } })).inputTokens).toBe(99)
  })

  test('a stream that is only quoted later is not taken for one', async () => {
    expect((await read([{ type: 'turn' }, ...codex])).events).toEqual([{ type: 'turn' }])
  })
})

describe('for any input', () => {
  const end = { exitCode: null, stderr: '', home: temporaryFolder(), runDir: temporaryFolder() }
  const usageAfter = async (lines) => {
    const reader = createGenericReader()
    for (const line of lines) reader.read(line)
    return (await reader.finish(end)).usage
  }

  test('the usage is null or valid', async () => {
    const names = ['input_tokens', 'outputTokens', 'total_tokens', 'cached', 'cachedInputTokens', 'cost', 'cost_usd']
    const fields = fc.dictionary(fc.constantFrom(...names), fc.oneof(fc.nat(99), fc.nat(99), fc.jsonValue()))
    const line = fc.record({ type: fc.constantFrom('result', 'message_delta', 'step'), id: fc.nat(3), usage: fields })
    const property = fc.asyncProperty(fc.array(line), async (lines) => {
      usageSchema.nullable().parse(await usageAfter(lines))
    })
    await fc.assert(property, { seed: 1, numRuns: 300 })
  })

  test('a stream that was cut counts exactly the requests before the cut', async () => {
    const counts = fc.array(fc.tuple(fc.integer({ min: 1, max: 1e6 }), fc.nat(1e6)), { minLength: 1 })
    const property = fc.asyncProperty(counts, async (requests) => {
      const lines = requests.flatMap(([fresh, cached], id) => {
        const line = { id, usage: { prompt_tokens: fresh + cached, cached_tokens: cached, completion_tokens: 1 } }
        return [line, line]
      })
      const total = (index) => requests.reduce((sum, each) => sum + each[index], 0)
      expect(await usageAfter(lines)).toMatchObject({
        ...buckets(total(0), total(1), 0, requests.length),
        partial: true,
      })
    })
    await fc.assert(property, { seed: 1 })
  })
})
