import { existsSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { combineScore, verdictOf } from '../../src/scoring/score.js'
import { describeSample, holm } from '../../src/scoring/statistics.js'
import { compareAgents, summarise } from '../../src/scoring/summary.js'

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
