import { readdirSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { writeTrajectory } from '../../src/store/trajectory.js'
import { temporaryFolder } from '../support/project.js'

const free = z.record(z.string(), z.unknown())
const tokens = z.int().min(0).optional()

/** The part of ATIF v1.8 that we write. Its readers refuse fields that it does not name. */
const atif = z.strictObject({
  schema_version: z.literal('ATIF-v1.8'),
  session_id: z.string(),
  agent: z.strictObject({ name: z.string().min(1), version: z.string().min(1), model_name: z.string().optional() }),
  notes: z.string().optional(),
  steps: z
    .array(
      z.discriminatedUnion('source', [
        z.strictObject({ step_id: z.int(), source: z.literal('user'), message: z.string() }),
        z.strictObject({
          step_id: z.int(),
          source: z.literal('agent'),
          message: z.string(),
          reasoning_content: z.string().optional(),
          tool_calls: z
            .array(
              z.strictObject({ tool_call_id: z.string(), function_name: z.string(), arguments: free, extra: free }),
            )
            .optional(),
          observation: z
            .strictObject({
              results: z.array(
                z.strictObject({ source_call_id: z.string().optional(), content: z.string().optional(), extra: free }),
              ),
            })
            .optional(),
          extra: free.optional(),
        }),
      ]),
    )
    .min(1),
  final_metrics: z.strictObject({
    total_prompt_tokens: tokens,
    total_completion_tokens: tokens,
    total_cached_tokens: tokens,
    total_cost_usd: z.number().optional(),
    total_steps: z.int(),
    extra: free.optional(),
  }),
})

const UNKNOWN = {
  inputTokens: null,
  cachedInputTokens: null,
  cacheCreationInputTokens: null,
  outputTokens: null,
  estimatedCostUsd: null,
}

/** Writes a trajectory and gives it back, once it has passed every rule of the format. */
async function written(events, rest = {}, dir = temporaryFolder()) {
  const file = path.join(dir, 'trajectory.json')
  await writeTrajectory(file, {
    sessionId: 'run/case-001',
    agent: { name: 'bot', version: null, model: null },
    prompt: 'Fix it.',
    events: (async function* () {
      yield* events
    })(),
    usage: UNKNOWN,
    ...rest,
  })
  const trajectory = JSON.parse(readFileSync(file, 'utf8'))
  atif.parse(trajectory)
  const { steps, final_metrics } = trajectory
  const idsOf = (step) => (step.tool_calls ?? []).map((each) => each.tool_call_id)
  expect(steps.map((step) => step.step_id)).toEqual(steps.map((_, index) => index + 1))
  expect(final_metrics.total_steps).toBe(steps.length)
  expect(new Set(steps.flatMap(idsOf)).size).toBe(steps.flatMap(idsOf).length)
  for (const step of steps) {
    for (const { source_call_id } of step.observation?.results ?? []) {
      expect([undefined, ...idsOf(step)]).toContain(source_call_id)
    }
  }
  return trajectory
}

const turn = { type: 'turn' }
const say = (text) => ({ type: 'message', text })
const call = (id, name = id) => ({ type: 'tool-call', id, name, kind: 'other', input: {} })
const result = (id, output = id) => ({ type: 'tool-result', id, status: 'ok', output })
const nested = (event) => ({ ...event, nested: true })

/** Each agent step as its message, then `tool=output` per call, then `?=output` per result without a call. */
async function outline(events) {
  return (await written(events)).steps.slice(1).map(({ message, tool_calls = [], observation, extra }) => {
    const outputs = (id) => (observation?.results ?? []).filter((each) => each.source_call_id === id)
    const calls = tool_calls.map((each) => `${each.function_name}=${outputs(each.tool_call_id)[0]?.content ?? ''}`)
    const strays = outputs(undefined).map(({ content }) => `?=${content}`)
    return [extra?.subagent && 'sub:', message, ...calls, ...strays].filter(Boolean).join(' ')
  })
}

test('a trial without events or usage is its prompt', async () => {
  expect(await written([])).toEqual({
    schema_version: 'ATIF-v1.8',
    session_id: 'run/case-001',
    agent: { name: 'bot', version: 'unknown' },
    steps: [{ step_id: 1, source: 'user', message: 'Fix it.' }],
    final_metrics: { total_steps: 1 },
  })
})

test('a step holds a reply with its calls and their results, and the prompt total holds the cache', async () => {
  const events = [
    { type: 'reasoning', text: 'Run it first.' },
    say('Running.'),
    { type: 'tool-call', id: 'a', name: 'Bash', kind: 'shell', input: { command: 'npm test' }, command: 'npm test' },
    { type: 'tool-result', id: 'a', status: 'error', exitCode: 1, output: '1 failed' },
  ]
  const trajectory = await written(events, {
    agent: { name: 'bot', version: '1.2', model: 'small' },
    usage: {
      inputTokens: 100,
      cachedInputTokens: 20,
      cacheCreationInputTokens: 3,
      outputTokens: 7,
      estimatedCostUsd: 0.5,
    },
    notes: 'Timed out.',
  })
  expect(trajectory).toMatchObject({ agent: { version: '1.2', model_name: 'small' }, notes: 'Timed out.' })
  expect(trajectory.steps[1]).toMatchObject({
    message: 'Running.',
    reasoning_content: 'Run it first.',
    tool_calls: [{ function_name: 'Bash', arguments: { command: 'npm test' }, extra: { id: 'a', kind: 'shell' } }],
    observation: { results: [{ content: '1 failed', extra: { status: 'error', exit_code: 1 } }] },
  })
  expect(trajectory.final_metrics).toEqual({
    total_prompt_tokens: 123,
    total_cached_tokens: 20,
    total_completion_tokens: 7,
    total_cost_usd: 0.5,
    total_steps: 2,
    extra: { cache_creation_input_tokens: 3 },
  })
})

test('turns divide the steps where the stream has them, and results where it does not', async () => {
  const work = [say('Hi'), call('a'), result('a'), call('b'), call('c'), result('c'), result('b')]
  expect(await outline([turn, ...work, turn, turn, say('Bye')])).toEqual(['Hi a=a b=b c=c', 'Bye'])
  expect(await outline([...work, say('So'), say('Bye')])).toEqual(['Hi a=a', 'b=b c=c', 'So', 'Bye'])
})

test('unanswered calls, stray results and repeated ids are all kept', async () => {
  const events = [result('x'), call('hangs'), call('1', 'a'), result('1', 'A'), call('1', 'b'), result('1', 'B')]
  expect(await outline([...events, result('1', 'again')])).toEqual(['?=x', 'hangs= a=A', 'b=B ?=again'])
})

test("a sub-agent's steps are marked, and its parent's result finds its call", async () => {
  const inner = [turn, call('1', 'read'), result('1', 'text'), turn, say('Found')].map(nested)
  expect(await outline([turn, call('1', 'agent'), ...inner, result('1', 'report'), turn, say('Bye')])).toEqual([
    'agent=report',
    'sub: read=text',
    'sub: Found',
    'Bye',
  ])
})

test('half an emoji is replaced, and text that spells one out is not', async () => {
  expect(await outline([say('cut \ud83d'), say(String.raw`\ud83d 😀`)])).toEqual(['cut \uFFFD', String.raw`\ud83d 😀`])
})

test.for([
  ['one endless turn', [turn]],
  ['a call that is never answered', [call('hangs')]],
])('steps reach the disk while events still come, despite %s', async ([, opening]) => {
  const dir = temporaryFolder()
  let bytesBeforeEnd = 0
  function* events() {
    yield* opening
    for (let index = 0; index < 24; index++) yield say('x'.repeat(1e6))
    bytesBeforeEnd = statSync(path.join(dir, readdirSync(dir)[0])).size
  }
  await written(events(), {}, dir)
  expect(bytesBeforeEnd).toBeGreaterThan(12e6)
})

test('a failure leaves no file behind', async () => {
  const dir = temporaryFolder()
  function* events() {
    yield say('Hi')
    throw new Error('unreadable')
  }
  await expect(written(events(), {}, dir)).rejects.toThrow('unreadable')
  expect(readdirSync(dir)).toEqual([])
})

test('events in any order give a valid file with every call and result', async () => {
  const id = fc.constantFrom('1', '2', 'call_1')
  const plain = fc.oneof(fc.constant(turn), fc.string({ unit: 'binary' }).map(say), id.map(call), id.map(result))
  const dir = temporaryFolder()
  const property = fc.asyncProperty(
    fc.array(fc.oneof(plain, plain.map(nested)), { size: 'medium' }),
    async (events) => {
      const { steps } = await written(events, {}, dir)
      const countOf = (wanted) => events.filter(({ type }) => type === wanted).length
      expect(steps.flatMap((step) => step.tool_calls ?? [])).toHaveLength(countOf('tool-call'))
      expect(steps.flatMap((step) => step.observation?.results ?? [])).toHaveLength(countOf('tool-result'))
    },
  )
  await fc.assert(property, { seed: 1 })
})
