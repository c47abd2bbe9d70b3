// No output of Supatest is published, so these streams are written from descriptions of it.
import { expect, test } from 'vitest'
import { supatest } from '../../src/agents/adapters/supatest.js'
import { buckets, flagValue, launchRequest, readWritten } from './written-stream.js'

const read = (lines, end = {}) => readWritten(supatest.createReader(), lines, end)
const headless = { supatest: { projectId: 'bench', machineMode: false, telemetry: false } }

test('machine mode takes the prompt as one line of JSON', () => {
  const launch = supatest.launch(launchRequest({ prompt: 'One\nTwo', logFile: '/task/failure.log' }))
  expect(launch.arguments.join(' ')).toBe(
    '--output-format stream-json --input-format stream-json --mode fix --model premium --cwd /project ' +
      '--max-iterations 75 --project-id bench --logs /task/failure.log',
  )
  expect(launch.input).toMatch(/^.+\n$/)
  expect(JSON.parse(launch.input).message.content).toEqual([{ type: 'text', text: 'One\nTwo' }])
  expect(launch.variables).toEqual({ SUPATEST_EVAL_TELEMETRY: '1', SUPATEST_RUN_ARTIFACT_DIR: '/run' })
})

test('headless mode takes it as an argument that is never an option', () => {
  const launch = supatest.launch(launchRequest({ ...headless, prompt: '- Fix it', mode: 'hunt', model: 'small' }))
  expect(launch.arguments.slice(0, 6)).toEqual([
    ' - Fix it',
    '--headless',
    '--mode',
    'test-feature',
    '--model',
    'small',
  ])
  expect(launch).toMatchObject({ input: '', variables: { SUPATEST_EVAL_TELEMETRY: '0' } })
})

test("the user's own project and key never reach the command", () => {
  const userVariables = { SUPATEST_PROJECT_ID: 'mine', SUPATEST_API_KEY: 'secret' }
  const launch = supatest.launch(launchRequest({ userVariables }))
  expect(JSON.stringify(launch)).not.toMatch(/mine|secret/)
  expect(flagValue(launch.arguments, '--project-id')).toBe('bench')
  expect(supatest.findProblem(launchRequest({ userVariables }))).toBeUndefined()
  expect(supatest.findProblem(launchRequest({ userVariables, supatest: {} }))).toContain(
    'BENCHMARK_SUPATEST_PROJECT_ID',
  )
})

test("Claude Code's events are read, among diagnostics and prose", async () => {
  const content = [{ type: 'tool_use', id: '1', name: 'Bash', input: { command: 'npm test' } }]
  const usage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 5 }
  const lines = [
    'Starting a session',
    { type: 'system', subtype: 'init', model: 'premium' },
    { type: 'telemetry', taskKind: 'test-repair' },
    { type: 'assistant', message: { content } },
    { type: 'result', subtype: 'success', usage, total_cost_usd: 0.2 },
  ]
  expect(await read(lines)).toMatchObject({
    outcome: { kind: 'completed' },
    usage: { ...buckets(10, 90, 0, 5), costUsd: 0.2 },
    events: [{ type: 'turn' }, { kind: 'shell', command: 'npm test' }],
    malformedLines: 0,
  })
})

test('usage in another shape counts, and prose alone gives none', async () => {
  const { usage } = await read([{ type: 'result', usage: { inputTokens: 10, outputTokens: 5 } }])
  expect(usage).toMatchObject(buckets(10, 0, 0, 5))
  expect(await read(['All done.'])).toMatchObject({ usage: null, outcome: { kind: 'unknown' }, malformedLines: 0 })
})

test('a start that is refused for want of a key is an outage', async () => {
  const stderr = 'Error: API key required\n'
  expect((await read([], { exitCode: 1, stderr })).outcome).toMatchObject({ kind: 'outage', cause: 'auth' })
  expect((await read([], { stderr })).outcome).toEqual({ kind: 'unknown' })
})
