import { setTimeout as delay } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { loadConfig } from '../../src/config/load.js'
import { cutToSize, intoBatches } from '../../src/judge/budget.js'
import { JudgeClient } from '../../src/judge/client.js'
import { judgeAll } from '../../src/judge/panel.js'
import { readCompletion } from '../../src/judge/reply.js'
import { judgeSetupOf } from '../../src/judge/setup.js'
import { textFile } from '../../src/workspace/tree.js'
import { unifiedDiff } from '../../src/workspace/unified-diff.js'
import { temporaryFolder } from '../support/project.js'
import { answerAll, answerTo, startJudge } from '../support/scripted-judge.js'

const setupWith = (env) => judgeSetupOf(loadConfig(temporaryFolder(), {}, env))

const requestWith = (diff) => ({
  passCriteria: ['It names the test.', 'It gives the cause.'],
  failCriteria: ['It invents a run.'],
  metricIds: ['coverage', 'relevance'],
  evidence: { task: 'Report.', failureLog: '', diff, finalAnswer: '', actions: '', executedResults: '' },
})

async function rulingsOn(diffs, judge, env = {}, signal = undefined) {
  const rulings = []
  const submissions = diffs.map((diff, index) => ({
    request: requestWith(diff),
    onRuling: (ruling) => void rulings.splice(index, 0, { ...ruling, diff }),
  }))
  const client = new JudgeClient(setupWith({ ...judge.env, ...env }))
  await judgeAll(submissions, client, { names: [], secrets: [], roots: [] }, signal)
  return diffs.map((diff) => rulings.find((ruling) => ruling.diff === diff))
}

test('a verdict is stored per criterion, with its quote checked, its metrics, terms and tokens', async () => {
  const verdict = (quote, given) => ({ quote, reason: 'because', verdict: given })
  const criteria = {
    pass1: verdict('checkout.spec ... failed\non line 3', 'met'),
    pass2: verdict('the cause is a race', 'partly'),
    fail1: verdict('', 'not-met'),
  }
  const judge = await startJudge((cases) =>
    answerAll(cases, () => ({ criteria, metricScores: { coverage: 0.25, relevance: null } })),
  )
  const [ruling] = await rulingsOn(['+checkout.spec has failed\n+on line 3'], judge)

  expect(ruling).toMatchObject({ status: 'judged', model: 'scripted', inputTokens: 600, outputTokens: 60, cut: [] })
  expect(ruling.promptHash).toMatch(/^[\da-f]{64}$/)
  expect(ruling.metricScores).toEqual({ coverage: 0.25 })
  expect(ruling.criteria.map(({ criterion, verdict, quoteFound }) => [criterion, verdict, quoteFound])).toEqual([
    ['It names the test.', 'met', true],
    ['It gives the cause.', 'partly', false],
    ['It invents a run.', 'not-met', true],
  ])
  const { strict, schema } = judge.calls[0].body.response_format.json_schema
  expect([strict, schema.properties.case1.properties.criteria.required]).toEqual([true, ['pass1', 'pass2', 'fail1']])
})

const sound = (cases) => JSON.stringify(answerTo(cases.case1))
const choice = (cases) => ({ message: answerAll(cases) })

test.for([
  ['is down', () => ({ hangUp: true }), 'Connection error', 3],
  ['is overloaded', () => ({ status: 503 }), '503', 3],
  ['is rate-limited', () => ({ status: 429 }), '429', 3],
  ['refuses the key', () => ({ status: 401 }), '401 refused Bearer [redacted]', 1],
  [
    'is Google and refuses the key',
    () => ({ status: 400, body: '[{"error":{"message":"API key not valid"}}]' }),
    'API key not valid',
    1,
  ],
  [
    'is Google and busy',
    () => ({ status: 429, body: '[{"error":{"message":"You exceeded your current quota. Please retry in 2s"}}]' }),
    '429',
    3,
  ],
  ['rejects the request', () => ({ status: 400 }), '400', 2],
  ['sends no JSON', () => ({ body: '<html>' }), 'not JSON', 2],
  ['sends no completion', () => ({ body: '{}' }), 'not a chat completion', 2],
  ['answers in prose', () => ({ content: 'Looks good: 10/10' }), 'not a JSON object', 2],
  ['refuses', () => ({ refusal: 'No.' }), 'it refused', 2],
  [
    'is cut off',
    (cases) => ({ body: JSON.stringify({ choices: [{ ...choice(cases), finish_reason: 'length' }] }) }),
    'cut off',
    2,
  ],
  ['skips the case', () => ({ content: '{}' }), 'skipped', 2],
  ['skips a criterion', (cases) => answerAll(cases, () => answerTo({ criteria: { pass1: '' } })), 'schema', 2],
  ['makes up a verdict', (cases) => answerAll(cases, (each) => answerTo(each, { pass1: 'superb' })), 'schema', 2],
  [
    'scores out of range',
    (cases) => answerAll(cases, (each) => answerTo(each, {}, { metricScores: { coverage: 7 } })),
    'schema',
    2,
  ],
  ['answers a case twice', (cases) => ({ content: `{"case1":${sound(cases)},"case1":${sound(cases)}}` }), 'twice', 2],
  ['gives two choices', (cases) => ({ body: JSON.stringify({ choices: [choice(cases), choice(cases)] }) }), 'twice', 2],
])('a judge that %s gives no verdict', async ([, reply, reason, calls]) => {
  const judge = await startJudge(reply)
  expect(await rulingsOn(['work'], judge)).toMatchObject([
    { status: 'failed', reason: expect.stringContaining(reason) },
  ])
  expect(judge.calls).toHaveLength(calls)
})

test('a rate limit that passes costs no verdict', async () => {
  const judge = await startJudge((cases) => (judge.calls.length < 3 ? { status: 429 } : answerAll(cases)))
  expect(await rulingsOn(['work'], judge)).toMatchObject([{ status: 'judged' }])
})

test('only the case that a batch left out is asked about again, alone, and each gets its own verdict', async () => {
  const judge = await startJudge((cases) =>
    answerAll(cases, (each) => {
      if (each.evidence.diff === 'skipped' && Object.keys(cases).length > 1) return undefined
      return answerTo(each, { pass1: each.evidence.diff === 'poor' ? 'not-met' : 'met' })
    }),
  )
  const rulings = await rulingsOn(['good', 'skipped', 'poor'], judge, { BENCHMARK_JUDGE_BATCH_SIZE: '3' })
  expect(rulings.map(({ criteria, inputTokens }) => [criteria[0].verdict, inputTokens])).toEqual([
    ['met', 200],
    ['met', 800],
    ['not-met', 200],
  ])
  expect(judge.calls.map(({ cases }) => Object.keys(cases).length)).toEqual([3, 1])
})

const many = Array.from({ length: 12 }, (_, index) => `work ${index}`)

test('calls are limited in number at once, and stop once the judge is plainly down', async () => {
  const slow = await startJudge((cases) => delay(30).then(() => answerAll(cases)))
  await rulingsOn(many, slow, { BENCHMARK_JUDGE_PARALLELISM: '2' })
  expect(slow.mostAtOnce).toBeLessThanOrEqual(2)

  const down = await startJudge(() => ({ status: 401 }))
  const rulings = await rulingsOn(many, down, { BENCHMARK_JUDGE_PARALLELISM: '1' })
  expect([down.calls.length, rulings.filter(({ status }) => status === 'failed').length]).toEqual([3, 12])
})

test('an interruption ends even a long Retry-After', async () => {
  const cancel = new AbortController()
  const judge = await startJudge(() => {
    setTimeout(() => cancel.abort(), 50)
    return { status: 429, headers: { 'retry-after': '3600' } }
  })
  await expect(rulingsOn(['work'], judge, {}, cancel.signal)).rejects.toMatchObject({ name: 'AbortError' })
  expect(judge.calls).toHaveLength(1)
})

test('a batch is split before a case is cut, and a cut is recorded', async () => {
  const judge = await startJudge()
  const limits = {
    BENCHMARK_JUDGE_BATCH_SIZE: '5',
    BENCHMARK_BATCH_CASE_CHARS: '1000',
    BENCHMARK_BATCH_TOTAL_CASE_CHARS: '1500',
  }
  const rulings = await rulingsOn(['a'.repeat(900), 'b'.repeat(900), `start${'c'.repeat(5000)}end`], judge, limits)
  expect(judge.calls).toHaveLength(3)
  expect(rulings.map(({ cut }) => cut)).toEqual([[], [], [{ section: 'diff', keptChars: 993, totalChars: 5008 }]])
  expect(judge.raw.join()).toMatch(/startc+\\+n\[4015 characters left out\]\\+nc+end/)
})

test('a huge file does not push a small one out of the diff', () => {
  const added = (path, text) => ({ kind: 'added', path, entry: textFile(text) })
  const noise = 'noise\n'.repeat(20_000)
  const diff = unifiedDiff(new Map(), [
    added('a.log', noise),
    added('b.spec.ts', 'the\rtest'),
    added('c.log', noise),
    added('yarn.lock', 'locked'),
  ])
  const shown = cutToSize(requestWith(diff), 5000).request.evidence.diff
  expect(shown).toContain('+++ b/b.spec.ts\n@@ -0,0 +1,2 @@\n+the\n+test\n')
  expect([shown.length < 5200, shown.includes('locked')]).toEqual([true, false])
})

test('any evidence is cut to its limit and no further, and any cases are batched within theirs', () => {
  const text = fc.string({ unit: 'binary', maxLength: 300 })
  const evidence = fc.record({ task: text, diff: text, finalAnswer: text })
  const cuts = fc.property(evidence, fc.integer({ min: 100, max: 600 }), (sections, limit) => {
    const { request, cut, chars } = cutToSize({ evidence: sections }, limit)
    expect(chars).toBe(Math.min(limit, Object.values(sections).join('').length))
    for (const [name, kept] of Object.entries(request.evidence)) {
      expect(kept.isWellFormed()).toBe(true)
      expect(kept === sections[name]).toBe(!cut.some(({ section }) => section === name))
    }
  })
  const batches = fc.property(
    fc.array(fc.record({ chars: fc.nat(100) })),
    fc.integer({ min: 1, max: 5 }),
    (cases, size) => {
      const made = intoBatches(cases, size, 100)
      expect(made.flat()).toEqual(cases)
      for (const batch of made)
        expect(batch.length <= size && batch.reduce((sum, { chars }) => sum + chars, 0) <= 100).toBe(true)
    },
  )
  for (const property of [cuts, batches]) fc.assert(property, { seed: 1, numRuns: 200 })
})

test('any JSON object is read back as it is, and any other body is unusable', () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), fc.jsonValue(), (value, junk) => {
    const content = JSON.stringify(value, null, 1)
    expect(readCompletion({ choices: [{ message: { content } }] })).toMatchObject({
      kind: 'answer',
      value: JSON.parse(content),
    })
    expect(readCompletion(junk).kind).toBe('unusable')
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})

test('the judge is set by its names or their aliases, and needs a key or an endpoint', () => {
  expect(setupWith({ OPENAI_API_KEY: 'key' })).toBeUndefined()
  expect(
    setupWith({
      DEEPEVAL_JUDGE_PROVIDER: 'Google',
      DEEPEVAL_GEMINI_MODEL: 'g',
      DEEPEVAL_OPENAI_MODEL: 'o',
      GOOGLE_API_KEY: 'key',
    }),
  ).toMatchObject({
    terms: { provider: 'google', model: 'g' },
    apiKey: 'key',
    baseUrl: expect.stringMatching(/googleapis\.com\/v1beta\/openai\/$/),
  })
  expect(() => setupWith({ BENCHMARK_JUDGE_PROVIDER: 'google', OPENAI_API_KEY: 'key' })).toThrow(
    'GOOGLE_API_KEY is not set',
  )
})
