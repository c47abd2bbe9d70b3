// These streams are written from MiMoCode's source, not recorded.
import { expect, test } from 'vitest'
import { mimocode } from '../../src/agents/adapters/mimocode.js'
import { temporaryFolder } from '../support/project.js'
import { buckets, flagValue, launchRequest, readWritten } from './written-stream.js'

const part = (tool, input, metadata = {}) => ({
  tool,
  callID: tool,
  state: { status: 'completed', input, output: '', metadata },
})
const tokens = { input: 10, output: 4, reasoning: 1, cache: { read: 90, write: 2 } }
const readStep = (parts, end = {}) =>
  readWritten(
    mimocode.createReader(),
    [
      { type: 'step_start' },
      ...parts.map((each) => ({ type: 'tool_use', part: each })),
      { type: 'step_finish', part: { reason: 'stop', cost: 0.1, tokens } },
    ],
    end,
  )
const configOf = (launch) => JSON.parse(launch.variables.MIMOCODE_CONFIG_CONTENT)

test('`task` is a to-do list and `actor` is a sub-agent', async () => {
  expect(await readStep([part('task', {})])).toMatchObject({
    outcome: { kind: 'completed' },
    usage: { ...buckets(10, 90, 2, 5), costUsd: 0.1, partial: false },
    events: [{ type: 'turn' }, { name: 'task', kind: 'other' }, { status: 'ok' }],
  })
  expect(await readStep([part('actor', {})])).toMatchObject({
    usage: { partial: true },
    events: [{ type: 'turn' }, { name: 'actor', kind: 'subagent' }, { status: 'ok' }],
  })
})

test('the commands and edits of a script are events of their own', async () => {
  const patch = { patch_text: '*** Begin Patch\n*** Add File: cart.test.ts\n+x\n*** End Patch' }
  const sub_parts = [part('apply_patch', patch), part('exec_command', { command: 'npm test' }, { exit: 1 })]
  const { events } = await readStep([part('exec', { code: '' }, { sub_parts })])
  expect(events.slice(3)).toMatchObject([
    { kind: 'write', paths: ['cart.test.ts'] },
    { status: 'ok' },
    { name: 'exec_command', kind: 'shell', command: 'npm test' },
    { status: 'error', exitCode: 1 },
  ])
  expect(events[3].input).toEqual(patch)
})

test('a checkpoint shows that tokens went unprinted', async () => {
  const { MIMOCODE_HOME } = mimocode.launch(launchRequest({ home: 'home' })).variables
  const files = { [`${MIMOCODE_HOME}/data/memory/sessions/ses_1/checkpoint.md`]: '' }
  expect((await readStep([], { files })).usage.partial).toBe(true)
})

test('web tools are off unless allowed', () => {
  expect(configOf(mimocode.launch(launchRequest())).permission).toMatchObject({ webfetch: 'deny', websearch: 'deny' })
  expect(configOf(mimocode.launch(launchRequest({ allowWeb: true }))).permission).toEqual({})
})

test("the login comes first, and then only the key of the model's provider", () => {
  const userVariables = { MIMOCODE_HOME: temporaryFolder({ 'data/auth.json': { openai: {} } }) }
  expect(mimocode.credentials(launchRequest({ userVariables, model: 'openai/gpt-5.5' }))).toEqual([
    { kind: 'file', path: `${userVariables.MIMOCODE_HOME}/data/auth.json`, linkAt: '.mimocode-home/data/auth.json' },
    { kind: 'variable', name: 'OPENAI_API_KEY', shared: true },
  ])
  expect(mimocode.credentials(launchRequest({ userVariables, model: 'anthropic/x' }))).toMatchObject([
    { name: 'ANTHROPIC_API_KEY' },
  ])
  expect(mimocode.credentials(launchRequest()).at(-1)).toMatchObject({ name: 'XIAOMI_API_KEY' })
})

test('an endpoint becomes the only provider, with a key of its own', () => {
  const request = launchRequest({ baseUrl: 'http://127.0.0.1:8080', model: 'org/small', effort: 'high' })
  const launch = mimocode.launch(request)
  expect(flagValue(launch.arguments, '--model')).toBe('custom/org/small')
  expect(flagValue(launch.arguments, '--variant')).toBe('high')
  expect(configOf(launch)).toMatchObject({
    enabled_providers: ['custom'],
    provider: { custom: { options: { baseURL: 'http://127.0.0.1:8080/v1', apiKey: '{env:MIMOCODE_API_KEY}' } } },
  })
  expect(mimocode.credentials(request)).toEqual([{ kind: 'variable', name: 'MIMOCODE_API_KEY' }])
})

test('a model that it could not find is refused before the run', () => {
  expect(mimocode.findProblem(launchRequest({ model: 'mimo-v2.5' }))).toContain('provider/model')
  expect(mimocode.findProblem(launchRequest({ baseUrl: 'http://127.0.0.1:8080' }))).toContain(
    'BENCHMARK_MIMOCODE_MODEL',
  )
  expect(mimocode.findProblem(launchRequest({ model: 'xiaomi/mimo-v2.5' }))).toBeUndefined()
})
