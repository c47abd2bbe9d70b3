import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MEASURES } from '../../src/scoring/measures.js'
import { measureChange } from '../../src/scoring/regression.js'
import { mean } from '../../src/scoring/statistics.js'

const byEval = (values) => new Map(values.map((value, index) => [`e${index}`, value]))

/** Pass-or-fail trials, the noisiest kind, on evals that pass 40% to 90% of the time before the drop. */
function simulate(evals, repetitions, drop, rounds = 1000) {
  let state = 12_345
  const random = () => {
    state = (state * 48_271) % 2_147_483_647
    return state / 2_147_483_647
  }
  const scoresOf = (rates) =>
    byEval(rates.map((rate) => mean(Array.from({ length: repetitions }, () => Number(random() < rate)))))
  const changes = Array.from({ length: rounds }, () => {
    const rates = Array.from({ length: evals }, () => 0.4 + 0.5 * random())
    return measureChange(scoresOf(rates), scoresOf(rates.map((rate) => rate - drop)), MEASURES.qa, 0.05)
  })
  return {
    tripped: mean(changes.map(({ verdict }) => Number(verdict === 'regressed'))),
    pastThreshold: mean(changes.map(({ verdict }) => Number(verdict !== 'within-threshold'))),
    detectable: mean(changes.map(({ detectable }) => detectable)),
  }
}

test.each([
  [2, 1],
  [8, 1],
  [20, 3],
])('%i evals × %i: an unchanged agent seldom trips the gate, where a bare threshold would', (evals, repetitions) => {
  const { tripped, pastThreshold } = simulate(evals, repetitions, 0)
  expect(tripped).toBeLessThan(0.05)
  expect(pastThreshold).toBeGreaterThan(0.1)
})

test('the drop that is printed as detectable is found about four times in five', () => {
  const { tripped } = simulate(20, 3, simulate(20, 3, 0).detectable)
  expect(tripped).toBeGreaterThan(0.74)
  expect(tripped).toBeLessThan(0.86)
})

test('the verdict on an amount does not depend on its unit, and a swap of sides never trips twice', () => {
  const amounts = fc.array(fc.tuple(fc.integer({ min: 1, max: 999 }), fc.integer({ min: 1, max: 999 })), {
    minLength: 1,
  })
  const property = fc.property(amounts, (pairs) => {
    const verdict = (from, to, unit) => {
      const side = (index) => byEval(pairs.map((pair) => pair[index] * unit))
      return measureChange(side(from), side(to), MEASURES.costUsd, 0.05).verdict
    }
    expect(verdict(0, 1, 1e-6)).toBe(verdict(0, 1, 1e6))
    expect([verdict(0, 1, 1), verdict(1, 0, 1)]).toContain('within-threshold')
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})
