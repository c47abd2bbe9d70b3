import { existsSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { compareAgents, ranksOf } from '../../src/scoring/comparisons.js'
import { meansByEval } from '../../src/scoring/groups.js'
import { passAtK, passHatK, wilson } from '../../src/scoring/rates.js'
import { combineScore, verdictOf } from '../../src/scoring/score.js'
import { describeSample, holm, sampleSizeFor, tCdf, tQuantile } from '../../src/scoring/statistics.js'
import { summariseGroup as summarise } from '../../src/scoring/summary.js'

const REFERENCE_FILE = new URL('../../../shared/data/stats-reference.json', import.meta.url)

const trialsOf = (agent, scoresByEval) =>
  scoresByEval.flatMap((scores, index) =>
    scores.map((score) => ({ agent, layer: 'real', evalId: `e${index}`, score, failedAttempts: [] })),
  )

const near = (value) => (Array.isArray(value) ? value.map(near) : value === null ? null : expect.closeTo(value, 8))

test('the statistics match values computed with SciPy and statsmodels', ({ skip }) => {
  skip(!existsSync(REFERENCE_FILE), 'the reference values are not on this machine')
  const reference = JSON.parse(readFileSync(REFERENCE_FILE, 'utf8'))
  for (const { name, input, expected } of reference.summary) {
    const { n, mean, median, sd, ci95 } = describeSample(input.values)
    expect([n, mean, median, sd, ci95], name).toEqual(
      near([expected.n, expected.mean, expected.median, expected.sd, expected.ci95]),
    )
  }
  for (const { name, input, expected } of reference.pairedT) {
    const [{ meanDifference, ci95, p }] = compareAgents([...trialsOf('a', input.a), ...trialsOf('b', input.b)])
    expect([meanDifference, ci95, p], name).toEqual(near([expected.meanDiff, expected.ci95, expected.p]))
  }
  for (const { name, input, expected } of reference.holm) expect(holm(input.p), name).toEqual(near(expected.adjusted))
  for (const { name, input, expected } of reference.wilson) {
    expect(wilson(input.successes, input.n), name).toEqual(near(expected.ci95))
  }
  for (const { name, input, expected } of reference.clustered) {
    const { mean, ci95 } = describeSample([...meansByEval(trialsOf('a', input.clusters)).values()])
    expect([mean, ci95], name).toEqual(near([expected.evalWeighted.mean, expected.evalWeighted.ci95]))
  }
  for (const { name, input, expected } of reference.passK) {
    const estimates = [passAtK, passHatK].map((estimate) => estimate(input.n, input.c, input.k))
    expect(estimates, name).toEqual(near([expected.passAtK, expected.passHatK]))
  }
  for (const { name, input, expected } of reference.tQuantile) {
    expect(tQuantile(input.p, input.df), name).toEqual(near(expected.value))
  }
  for (const { name, input, expected } of reference.tCdf)
    expect(tCdf(input.t, input.df), name).toEqual(near(expected.value))
})

const uniforms = (seed) => {
  let state = seed
  return () => {
    state = (state * 48_271) % 2_147_483_647
    return state / 2_147_483_647
  }
}

// The third smallest of four uniforms is Beta(3, 2), and the 2/3 power of one is Beta(1.5, 1). Both have the mean 0.6.
test.for([
  ['alike', () => 0.6],
  ['of varied difficulty', (random) => Array.from({ length: 4 }, random).sort((a, b) => a - b)[2]],
  ['of very varied difficulty', (random) => random() ** (2 / 3)],
])('the interval covers the true mean 93 to 97 times in 100, for 20 evals %s and 3 repetitions', ([, chanceOf]) => {
  const [random, draws] = [uniforms(20_260_101), 4000]
  const covered = Array.from({ length: draws }).filter(() => {
    const chances = Array.from({ length: 20 }, () => chanceOf(random))
    const scores = chances.map((chance) => [0, 0, 0].map(() => Number(random() < chance)))
    const [low, high] = summarise(trialsOf('a', scores)).qa.ci95
    return low <= 0.6 && 0.6 <= high
  })
  expect(covered.length / draws).toBeGreaterThanOrEqual(0.93)
  expect(covered.length / draws).toBeLessThanOrEqual(0.97)
})

test('sample sizes are those of the tables for a paired t test with 80% power', () => {
  expect([0.2, 0.5, 0.8].map((effect) => sampleSizeFor(effect))).toEqual([199, 34, 15])
})

const single = (agent, scores) =>
  trialsOf(
    agent,
    scores.map((score) => [score]),
  )

test.for([
  [[0.5, 0.6, 0.7, 0.5, 0.6], [0.7, 0.7, 0.9, 0.8, 0.8], 'b leads a by 20 points (11 to 29).'],
  [
    [0.9, 0.5, 0.7, 0.6],
    [0.5, 0.7, 0.7, 0.6],
    'a and b are not separable: about 200 evals would be needed. a is ahead by 5 points (-35 to 45).',
  ],
  [[1, 1, 1, 1, 1, 1], [0, 0, 0, 0, 0, 0], 'a leads b by 100 points on each of 6 evals.'],
  [
    [1, 1],
    [0, 0],
    'a and b are not separable: about 3 evals would be needed. a is ahead by 100 points on each of 2 evals.',
  ],
  [
    [1, 0],
    [0, 1],
    'a and b are not separable: over 10,000 evals would be needed. They differ by 0 points (-100 to 100).',
  ],
  [[1, 0.5], [1, 0.5], 'a and b are not separable: they tie on all 2 shared evals.'],
  [[1, 1], [0, null], 'a and b are not separable: they share only one eval.'],
  [[1, null], [null, 1], 'a and b have no scored eval in common.'],
])('%j against %j: %s', ([a, b, conclusion]) => {
  expect(compareAgents([...single('a', a), ...single('b', b)])[0].conclusion).toBe(conclusion)
})

test('agents share a rank unless the data separates them', () => {
  const trials = [
    ...single('good', [0.9, 0.8, 1, 0.7, 0.9, 0.8]),
    ...single('close', [0.8, 0.9, 0.9, 0.7, 0.8, 0.8]),
    ...single('poor', [0.2, 0.3, 0.1, 0.3, 0.2, 0.1]),
    ...single('barely-scored', [0]),
  ]
  expect(Object.fromEntries(ranksOf(trials, compareAgents(trials)))).toEqual({
    good: 1,
    close: 1,
    poor: 3,
    'barely-scored': 3,
  })
})

test('of four equally good agents, one is named a leader at most about once in twenty runs', () => {
  const [random, draws] = [uniforms(7), 600]
  const falseAlarms = Array.from({ length: draws }).filter(() => {
    const trials = [...'abcd'].flatMap((agent) => single(agent, Array.from({ length: 15 }, random)))
    return compareAgents(trials).some(({ leader }) => leader)
  })
  expect(falseAlarms.length).toBeGreaterThan(0)
  expect(falseAlarms.length / draws).toBeLessThan(0.07)
})

test('an agent’s interval is over per-eval means, and trials without a score do not count', () => {
  // Means 0.4, 0.5 and 0.6 have an sd of 0.1, and t(0.975, 2) is 4.302653.
  const margin = (4.302653 * 0.1) / Math.sqrt(3)
  const { qa } = summarise(trialsOf('a', [[0.4, null], [0, 1, 0.5, 0.5], [0.6], [null]]))
  expect(qa).toMatchObject({
    n: 3,
    mean: near(0.5),
    ci95: [expect.closeTo(0.5 - margin, 6), expect.closeTo(0.5 + margin, 6)],
  })
})

test('any scores give a summary within 0 to 1, which repeating every trial does not narrow', () => {
  const scores = fc.array(fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 1, maxLength: 4 }), {
    minLength: 2,
  })
  const property = fc.property(scores, (byEval) => {
    const trials = trialsOf('a', byEval)
    const { mean, ci95 } = summarise(trials).qa
    expect([0, ci95[0], mean, ci95[1], 1]).toEqual([0, ci95[0], mean, ci95[1], 1].toSorted((a, b) => a - b))
    expect(summarise([...trials, ...trials]).qa.ci95).toEqual(near(ci95))
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})

test('a score is the weighted mean under the lowest tripped cap', () => {
  const checks = [
    { score: 1, weight: 3 },
    { score: 0, weight: 1 },
  ]
  expect(combineScore(checks, [{ cap: 0.39, tripped: false }])).toBe(0.75)
  expect(
    combineScore(checks, [
      { cap: 0.69, tripped: true },
      { cap: 0.39, tripped: true },
    ]),
  ).toBe(0.39)
  expect([0.7, (0.7 * 3) / 3, 0.69, 0.4, 0.39].map(verdictOf)).toEqual(['pass', 'pass', 'partial', 'partial', 'fail'])
})
