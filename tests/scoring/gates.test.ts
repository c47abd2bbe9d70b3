import { expect, test } from 'vitest'
import { baselineOf } from '../../src/scoring/baseline.js'
import { applyGates } from '../../src/scoring/gates.js'
import { MEASURE_NAMES } from '../../src/scoring/measures.js'
import { baselineSchema } from '../../src/store/baseline-schema.js'
import { reportOf } from '../support/records.js'

const trials = (scores, fields = {}) => scores.map((score, index) => ({ evalId: `e${index + 1}`, score, ...fields }))
const run = (scores, fields = {}, options = {}) => reportOf(trials(scores, fields), options)
const SETTINGS = { regressionThreshold: 0.05, regressionMeasures: [], failOnRegression: true }
const gate = (was, is, settings = {}) => applyGates(is, was && baselineOf(was), { ...SETTINGS, ...settings })
const lines = (gates) => gates.map(({ status, message }) => `${status}: ${message}`).join('\n')
const failures = (gates) => gates.filter(({ status }) => status === 'failed').map(({ id }) => id)

test('a drop past the threshold whose interval excludes 0 trips the gate', () => {
  // The drops are 10, 20, 30 and 20 points: sd 8.165, t(0.975, 3) = 3.182 and t(0.8, 3) = 0.978.
  expect(lines(gate(run([1, 1, 1, 1]), run([0.9, 0.8, 0.7, 0.8])))).toBe(
    'failed: bot: QA went from 100 to 80, worse by 20 points (7 to 33) over 4 evals. That is a regression: it passes the threshold of 5 points, and its interval excludes 0. The smallest drop that this run could detect is about 17 points.',
  )
})

test.each([
  ['a large drop within the noise', [1, 1, 1, 1], [0, 1, 1, 1], 'passed', 'its interval includes 0'],
  ['a certain drop under the threshold', [1, 1, 1], [0.96, 0.97, 0.965], 'passed', 'No regression'],
  ['a drop of exactly the threshold', [1, 1, 1], [0.95, 0.95, 0.95], 'passed', 'No regression'],
  ['a gain', [0.1, 0.2, 0.3], [0.9, 0.9, 0.9], 'passed', 'better by 70 points (45.2 to 94.8)'],
  ['too few evals to see anything', [1, 1], [0, 1], 'passed', 'more than there is to lose. Add evals.'],
  ['no change', [1, 0.5], [1, 0.5], 'passed', 'unchanged on each of 2 evals'],
  ['the same drop on every eval', [1, 1, 0.7], [0.6, 0.6, 0.3], 'failed', 'worse by 40 points on each of 3 evals'],
  ['one eval that held', [1], [1], 'passed', 'unchanged on 1 eval'],
  ['one eval that dropped', [1], [0], 'failed', 'one eval cannot show whether it is noise'],
])('%s', (_, was, is, status, message) => {
  expect(gate(run(was), run(is))).toEqual([
    { id: 'regression/bot/qa', status, message: expect.stringContaining(message) },
  ])
})

test('repetitions of an eval count as one observation', () => {
  const repeated = (scores) => reportOf([1, 2, 3, 4, 5, 6].flatMap((repetition) => trials(scores, { repetition })))
  expect(lines(gate(repeated([1, 1, 1]), repeated([0, 0, 1])))).toMatch(/^passed: .* over 3 evals/)
})

test('only QA is gated until more is asked for, and amounts by their relative rise', () => {
  const was = run([1, 1, 1], { costUsd: 0.01, tokens: 1000, durationMs: 60_000 })
  const is = run([1, 1, 1], { costUsd: 0.012, tokens: 500, durationMs: 62_000 })
  expect(failures(gate(was, is))).toEqual([])
  const gates = gate(was, is, { regressionMeasures: ['costUsd', 'totalTokens', 'durationMs', 'qa'] })
  expect(gates).toHaveLength(4)
  expect(failures(gates)).toEqual(['regression/bot/costUsd'])
  expect(lines(gates)).toContain('costUsd went from 0.01 to 0.012, worse by 20%')
})

test('a gated measure that is unknown fails, and one that was 0 has no ratio', () => {
  const settings = { regressionMeasures: ['costUsd'] }
  const [free, paid] = [run([1, 1], { costUsd: 0 }), run([1, 1], { costUsd: 1 })]
  expect(lines(gate(paid, run([1, 1]), settings))).toContain('failed: bot: no eval has costUsd')
  expect(lines(gate(free, paid, settings))).toContain('failed: bot: costUsd went from 0 to 1, up from nothing')
  expect(lines(gate(free, free, settings))).not.toMatch(/failed|NaN|Infinity/)
})

const judge = { provider: 'openai', model: 'j', promptHash: 'abc' }
const rubric = { judgement: { status: 'no-judge', weight: 1, canLift: true } }

test.each([
  [run([1]), 'this run lacks the evals e2'],
  [run([1, 1, 1]), 'the baseline lacks the evals e3'],
  [
    run([1, 1], {}, { reproducibility: { fixtureHashes: { e1: 'fixture', e2: 'x' } } }),
    'fixture hashes differ for e2.',
  ],
  [run([1, 1], {}, { reproducibility: { promptHashes: { e1: 'x', e2: 'prompt' } } }), 'the prompts differ for e1.'],
  [run([1, 1], rubric, { reproducibility: { judge } }), 'the judge differs (none, then openai j with prompt abc)'],
  [run([1, 1], { agent: 'other' }), 'it has bot, and this run other'],
  [run([1, 1], { layer: 'deterministic-proxy' }), 'only deterministic-proxy results'],
  [run([1, null]), '1 of its 2 real trials have no score'],
])('run %# cannot be compared, which fails only an enforced gate', (is, message) => {
  const was = run([1, 1])
  expect(gate(was, is)).toMatchObject([{ status: 'failed', message: expect.stringContaining(message) }])
  expect(gate(was, is, { failOnRegression: false })).toMatchObject([{ status: 'note' }])
})

test('a tenth of the real trials may lack a score, whatever the proxies did', () => {
  const ones = Array(9).fill(1)
  const proxies = trials([null, null, null], { agent: 'wrong', layer: 'deterministic-proxy' })
  const is = reportOf([...trials([...ones, null]), ...proxies])
  expect(lines(gate(run([...ones, 1]), is))).toMatch(/^passed: .* 9 of 10 evals[^\n]*$/)
})

test('a new model, CLI version and OS are compared, and named', () => {
  const is = run([0, 0], { agent: 'bot:new' }, { reproducibility: { platform: 'darwin', judge } })
  Object.assign(is.reproducibility.agents['bot:new'], { model: 'new', version: '2.0' })
  const gates = gate(run([1, 1], { agent: 'bot:old' }), is)
  expect(failures(gates)).toEqual(['regression/bot:new/qa'])
  expect(lines(gates)).toContain('OS (linux x64, then darwin x64), judge (none, then openai j')
  expect(lines(gates)).toContain(
    'name (bot:old, then bot:new), model (default, then new), CLI version (unknown, then 2.0)',
  )
})

test('agents on one side only are named, and a guess between two models is refused', () => {
  const of = (...agents) => reportOf(agents.flatMap((agent) => trials([1, 1], { agent })))
  const gates = gate(of('bot', 'gone'), of('bot', 'bot@agents-md', 'added'))
  expect(failures(gates)).toEqual([])
  expect(lines(gates)).toContain('not in this run: gone.')
  expect(lines(gates)).toContain('added is not in the baseline')
  expect(lines(gates)).toContain('bot@agents-md is not in the baseline')
  expect(lines(gate(of('bot:a', 'bot:b'), of('bot:c')))).toContain('failed: bot:c is not in the baseline, and could')
})

test('hunts are gated apart from other evals', () => {
  const options = { labels: { e3: { mode: 'hunt' }, e4: { mode: 'hunt' } } }
  const gates = gate(run([0, 0, 1, 1], {}, options), run([1, 1, 0, 0], {}, options), { minScore: 0.4 })
  expect(failures(gates)).toEqual(['regression/bot on hunts/qa', 'min-score/bot on hunts'])
})

test('a minimum score holds for each real agent, and never passes on proxies alone', () => {
  const noop = trials([0, 0], { agent: 'noop', layer: 'deterministic-proxy' })
  const both = reportOf([...trials([0.1, 0.7]), ...trials([0.1, 0.6], { agent: 'weak' }), ...noop])
  const settings = { failOnRegression: false, minScore: 0.4 }
  expect(failures(gate(undefined, both, settings))).toEqual(['min-score/weak'])
  expect(failures(gate(undefined, reportOf(noop), { ...settings, minScore: 0 }))).toEqual(['run'])
  expect(gate(undefined, reportOf(noop), { failOnRegression: false })).toEqual([])
  expect(failures(gate(undefined, both))).toEqual(['baseline'])
})

test('a baseline has every measure of the real agents, and no settings or proxies', () => {
  const noop = trials([0], { agent: 'noop', layer: 'deterministic-proxy' })
  const report = reportOf([...trials([1], { tokens: 5, costUsd: 1 }), ...noop], {
    reproducibility: { settings: { browserPath: '/opt/private/chrome' } },
  })
  Object.assign(report.runsByEval.e1.bot[0].tokenUsage, { cachedInputTokens: 1, cacheCreationInputTokens: 2 })
  report.runsByEval.e1.bot[0].conduct = {
    ...{ standing: 'verified', decision: 'finalize', testsPassed: true, loops: 1, loopEnding: 'decided' },
    ...{ wrongFileEdits: 0, forbiddenEdits: 0, hallucinatedCommands: 0, commands: 1, recallAtK: 1, precisionAtK: 1 },
  }
  const stored = baselineSchema.parse(baselineOf(report))
  expect(Object.keys(stored.agents.bot.byEval.e1)).toEqual(MEASURE_NAMES)
  expect(JSON.stringify(stored)).not.toMatch(/noop|private/)
})
