import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { execa } from 'execa'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { openai } from '../../src/agents/adapters/openai.js'
import { readStream } from '../../src/agents/read-stream.js'
import { startScriptedModel } from '../../src/scripted-model/index.js'
import { temporaryFolder } from '../support/project.js'

const KEY = 'sk-made-up-0123456789'
const BUCKETS = ['inputTokens', 'cachedInputTokens', 'cacheCreationInputTokens', 'outputTokens']

const bucketsOf = (usage) => Object.fromEntries(BUCKETS.map((bucket) => [bucket, usage[bucket]]))

async function read(transcript) {
  const dir = temporaryFolder({ transcript })
  const events = []
  const end = { exitCode: 0, stderr: '', home: dir, runDir: dir }
  const reading = await readStream(`${dir}/transcript`, openai.createReader(), end, (event) => void events.push(event))
  return { ...reading, events, results: events.filter(({ type }) => type === 'tool-result') }
}

function launch(baseUrl, { files = {}, ...request } = {}) {
  const cwd = temporaryFolder(files)
  const { arguments: args } = openai.launch({ model: 'small', maxIterations: 20, baseUrl, ...request })
  const env = { PATH: process.env.PATH, OPENAI_API_KEY: KEY }
  const child = execa(openai.binary, args, { cwd, env, extendEnv: false, input: 'Do the task.', reject: false })
  const done = child.then(async ({ stdout, exitCode }) => ({ ...(await read(stdout)), stdout, exitCode, cwd }))
  return { child, done }
}

async function scripted(steps) {
  const model = await startScriptedModel({ steps })
  onTestFinished(model.close)
  return model
}

async function play(steps, request = {}) {
  const model = await scripted(steps)
  return { ...(await launch(model.baseUrl, request).done), server: model }
}

/** An endpoint with ways of its own. Each reply is a body, or a function that takes the response. */
async function endpoint(...replies) {
  const bodies = []
  const server = createServer(async (request, response) => {
    const reply = replies[Math.min(bodies.push(await json(request)), replies.length) - 1]
    response.setHeader('content-type', 'application/json')
    if (typeof reply === 'function') reply(response)
    else response.end(JSON.stringify(reply))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { bodies, url: `http://127.0.0.1:${server.address().port}` }
}

const completion = (message, rest = {}) => ({ choices: [{ message }], ...rest })

test('works through its tools, and accounts for every token', async () => {
  const steps = [
    { write: 'a/b.txt', content: 'é\n' },
    { read: 'a/b.txt' },
    { shell: 'echo rate limit 429 >&2; exit 3' },
    { say: 'All done.' },
  ]
  const run = await play(steps, { effort: 'low' })

  expect(run).toMatchObject({ exitCode: 0, outcome: { kind: 'completed' }, model: 'small', malformedLines: 0 })
  expect(run.usage).toEqual(bucketsOf(run.server.totals()))
  expect(run.events.filter(({ type }) => type !== 'turn' && type !== 'reasoning')).toMatchObject([
    { kind: 'write', paths: ['a/b.txt'] },
    { status: 'ok' },
    { kind: 'read', paths: ['a/b.txt'] },
    { status: 'ok', output: 'é\n' },
    { kind: 'shell', command: steps[2].shell },
    { status: 'error', exitCode: 3 },
    { type: 'message', text: 'All done.' },
  ])
  const { headers, body } = run.server.requests.at(-1)
  expect(headers.authorization).toBe(`Bearer ${KEY}`)
  expect(body).toMatchObject({ model: 'small', reasoning_effort: 'low' })
  expect([body.messages[1].content, body.messages.at(-1).content]).toEqual([
    'Do the task.',
    'Exit code 3\nrate limit 429\n',
  ])
})

test('stops at the iteration limit', async () => {
  const run = await play(Array(3).fill({ shell: 'true' }), { maxIterations: 2 })
  expect([run.outcome.kind, run.server.totals().requests]).toEqual(['iteration-limit', 2])
})

describe('settings', () => {
  test.each([
    ['http://127.0.0.1:1', 'http://127.0.0.1:1/v1'],
    ['http://127.0.0.1:1/', 'http://127.0.0.1:1/v1'],
    ['http://127.0.0.1:1/v1beta/openai', 'http://127.0.0.1:1/v1beta/openai'],
  ])('the base URL %s is used as %s', (baseUrl, used) => {
    expect(openai.launch({ model: 'm', baseUrl }).arguments).toContain(`--base-url=${used}`)
  })

  test('names what is missing or wrong', () => {
    expect(openai.findProblem({})).toContain('openai:<model>')
    expect(openai.findProblem({ model: 'm', baseUrl: 'localhost:11434' })).toContain('BENCHMARK_OPENAI_BASE_URL')
    expect(openai.findProblem({ model: 'm' })).toBeUndefined()
  })

  test("the version is the loop's, not Node's", async () => {
    expect((await execa(openai.binary, openai.versionArguments)).stdout).toMatch(/^\d+\.\d+\.\d+$/)
  })
})

describe('tools', () => {
  test('mistakes go back to the model, and the work goes on', async () => {
    const run = await play([
      { tool: 'browse', input: {} },
      { tool: 'shell', input: '{"command": "ls' },
      { tool: 'write', input: { path: 'a' } },
      { read: 'absent' },
      { tool: 'shell', input: { command: 'mkfifo pipe', timeout_seconds: null } },
      { read: 'pipe' },
      { write: 'pipe', content: 'x' },
    ])
    expect(run.outcome.kind).toBe('completed')
    const { messages } = run.server.requests.at(-1).body
    expect(messages.filter(({ role }) => role === 'tool').map(({ content }) => content)).toEqual(
      [
        'no tool "browse"',
        'not a valid JSON',
        'at content',
        'ENOENT',
        'Exit code 0',
        'not a regular file',
        'ENXIO',
      ].map((text) => expect.stringContaining(text)),
    )
    expect(messages[4].tool_calls[0].function.arguments).toBe('{}')
  })

  test('long output keeps both ends, and a long file comes in parts that join up', async () => {
    const text = `a${'é'.repeat(20_000)}`
    const steps = [{ shell: 'seq 500000' }, { read: 'long' }, { tool: 'read', input: { path: 'long', offset: 31_999 } }]
    const [output, first, second] = (await play(steps, { files: { long: text } })).results.map((each) => each.output)

    expect(output).toMatch(/^1\n2\n.*characters left out.*\n500000\n$/s)
    expect(output.length).toBeLessThan(17_000)
    expect(first).toContain('offset 31999')
    expect(first.split('\n')[0] + second).toBe(text)
  })

  test('a command that overruns is ended with its children', async () => {
    const command = 'sleep 600 & echo $!; wait'
    const [{ output, status }] = (await play([{ tool: 'shell', input: { command, timeout_seconds: 2 } }])).results
    expect([status, output]).toEqual(['error', expect.stringContaining('Stopped after 2 s')])
    const state = async () =>
      (await execa('ps', ['-o', 'stat=', '-p', output.split('\n')[0]], { reject: false })).stdout
    await expect.poll(state, { timeout: 30_000 }).toMatch(/^(Z.*)?$/)
  })

  test('a background process holds nothing up, and can still print', async () => {
    const run = await play([
      { shell: '(until [ -e go ]; do sleep 0.05; done; echo noise; touch alive; exec sleep 600) & echo $! | tee pid' },
      { shell: 'touch go; until [ -e alive ]; do sleep 0.05; done' },
    ])
    process.kill(Number(readFileSync(`${run.cwd}/pid`, 'utf8')))
    expect(run.results).toMatchObject([{ status: 'ok', output: expect.stringMatching(/^\d+\n$/) }, { status: 'ok' }])
  })

  test('commands do not inherit the key', async () => {
    const [{ output }] = (await play([{ shell: 'env' }])).results
    expect(output).toContain('PATH=')
    expect(output).not.toContain(KEY)
  })
})

describe('failures', () => {
  test.concurrent.for([
    [{ fail: 401 }, { kind: 'outage', cause: 'auth' }],
    [{ fail: 429 }, { kind: 'outage', cause: 'rate-limit' }],
    [
      { fail: 429, code: 'insufficient_quota' },
      { kind: 'outage', cause: 'quota' },
    ],
    [{ fail: 503 }, { kind: 'outage', cause: 'overload' }],
    [{ fail: 400, code: 'context_length_exceeded' }, { kind: 'error' }],
    [{ fail: 429, times: 1 }, { kind: 'completed' }],
  ])('%j ends as %j, and keeps the tokens so far', async ([failure, outcome], { onTestFinished }) => {
    const model = await startScriptedModel({ steps: [{ shell: 'true' }, failure] })
    onTestFinished(model.close)
    const run = await launch(model.baseUrl).done
    expect(run).toMatchObject({ outcome, exitCode: outcome.kind === 'completed' ? 0 : 1 })
    expect(run.usage).toEqual(bucketsOf(model.totals()))
  })

  test.each([
    ['a dropped connection', (response) => response.destroy(), { cause: 'network' }],
    ['a body that breaks off', (response) => response.write('{"cho', () => response.destroy()), { cause: 'network' }],
    ['an error under status 200', { error: { code: 429, message: 'Busy' } }, { cause: 'rate-limit' }],
    ['a reply that is no completion', { hello: 1 }, { kind: 'error', message: expect.stringContaining('{"hello":1}') }],
    ['a reply cut off', { choices: [{ message: { content: 'I' }, finish_reason: 'length' }] }, { kind: 'error' }],
  ])('%s', async (_, reply, outcome) => {
    expect(await launch((await endpoint(reply)).url).done).toMatchObject({ outcome, usage: null })
  })

  test('a kill while it waits to retry is an outage, with a partial total', async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 2 }
    const { url } = await endpoint(
      completion(
        { tool_calls: [{ id: 'a', function: { name: 'shell', arguments: '{"command":"true"}' } }] },
        { usage },
      ),
      (response) => response.writeHead(429, { 'retry-after': '50' }).end('{}'),
    )
    const { child, done } = launch(url)
    let printed = ''
    child.stdout.on('data', (chunk) => (printed += chunk))
    await vi.waitUntil(() => printed.includes('refusal'), { timeout: 60_000 })
    child.kill('SIGKILL')
    expect(await done).toMatchObject({
      outcome: { kind: 'outage', cause: 'rate-limit' },
      usage: { inputTokens: 10, outputTokens: 2, partial: true },
    })
  })
})

test('takes an endpoint without usage or call ids, and hands its own fields back', async () => {
  const call = (command) => ({ function: { name: 'shell', arguments: { command } }, extra_content: { signature: 's' } })
  const { url, bodies } = await endpoint(
    completion({ reasoning_content: 'Hm.', tool_calls: [call('echo a'), call('echo b')] }),
    completion({ content: [{ type: 'text', text: 'Done.' }], tool_calls: null }),
  )
  const run = await launch(url).done

  expect(run).toMatchObject({
    outcome: { kind: 'completed' },
    usage: null,
    results: [{ output: 'a\n' }, { output: 'b\n' }],
  })
  expect(run.events.at(-1)).toEqual({ type: 'message', text: 'Done.' })
  const [, , reply, ...results] = bodies[1].messages
  expect(reply).toMatchObject({
    reasoning_content: 'Hm.',
    tool_calls: Array(2).fill({ extra_content: { signature: 's' } }),
  })
  expect([...new Set(results.map((each) => each.tool_call_id))]).toEqual(reply.tool_calls.map(({ id }) => id))
  expect(bodies[0]).not.toHaveProperty('reasoning_effort')
})

describe('reading usage', () => {
  const transcriptOf = (...usages) =>
    [...usages.map((usage) => ({ type: 'reply', usage })), { type: 'news' }, { type: 'end', reason: 'completed' }]
      .map((line) => JSON.stringify(line))
      .join('\n')
  const plain = { prompt_tokens: 100, completion_tokens: 10 }
  const cached = { ...plain, prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 } }

  test.each([
    ['cache reads and writes', [cached], { inputTokens: 10, cachedInputTokens: 60, cacheCreationInputTokens: 30 }],
    ['reasoning in the total only', [{ ...plain, total_tokens: 150 }], { outputTokens: 50 }],
    ['a reply without usage', [plain, null], { inputTokens: 100, partial: true }],
    ['zeros', [{ prompt_tokens: 0, completion_tokens: 0 }], null],
  ])('%s', async (_, usages, usage) => {
    expect(await read(transcriptOf(...usages))).toMatchObject({ usage, malformedLines: 0 })
  })

  test('a transcript that is cut never gives more than the truth, nor less without saying so', async () => {
    const whole = transcriptOf(cached, plain, cached)
    const truth = (await read(whole)).usage
    const property = fc.asyncProperty(fc.nat(whole.length - 1), async (length) => {
      const { usage, outcome } = await read(whole.slice(0, length))
      expect(outcome.kind).toBe('unknown')
      if (usage === null) return
      expect(usage.partial).toBe(true)
      for (const bucket of BUCKETS) expect(usage[bucket]).toBeLessThanOrEqual(truth[bucket])
    })
    await fc.assert(property, { seed: 1, numRuns: 50 })
  })
})
