import fc from 'fast-check'
import { expect, test } from 'vitest'
import { problemsOfShards } from '../../src/run/merge-shards.js'
import { balance, takeShard } from '../../src/run/shards.js'

const evalOf = (evalId, maxIterations = 75) => ({
  fixture: { evalId },
  trials: [{ evalId, agent: 'bot', repetition: 1, maxIterations }],
})
const split = (evals, count, durations = {}) =>
  Array.from({ length: count }, (_, index) =>
    takeShard(evals, { index: index + 1, count }, new Map(Object.entries(durations))),
  )
const idsOf = (shards) => shards.map(({ evals }) => evals.map(({ fixture }) => fixture.evalId).join(''))
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0)

test('every item is in one part, and no part is heavier than another by more than its lightest item', () => {
  const weights = fc.array(fc.integer({ min: 1, max: 1000 }), { minLength: 8 })
  fc.assert(
    fc.property(weights, fc.integer({ min: 1, max: 8 }), (items, amount) => {
      const parts = balance(items, (weight) => weight, amount)
      expect(parts.flat().sort()).toEqual(items.toSorted())
      for (const part of parts) expect(sum(part) - Math.min(...part)).toBeLessThanOrEqual(Math.min(...parts.map(sum)))
      expect(parts.every(({ length }) => length > 0)).toBe(true)
    }),
    { seed: 1 },
  )
})

test('known durations balance the shards, and else difficulty does', () => {
  const evals = [evalOf('a'), evalOf('b'), evalOf('c'), evalOf('d', 300)]

  expect(idsOf(split(evals, 2, { a: 90_000, b: 5000, c: 5000, d: 5000 }))).toEqual(['a', 'bcd'])
  expect(idsOf(split(evals, 2, { a: 90_000, b: 5000, c: 5000 }))).toEqual(['a', 'bcd'])
  expect(idsOf(split(evals, 2))).toEqual(['d', 'abc'])
  expect(() => split(evals, 5)).toThrow('only 4 evals')
})

test('a missing shard is named, the last one too, and so are a doubled one and shards that do not fit together', () => {
  const evals = ['a', 'b', 'c', 'd'].map((id) => evalOf(id))
  const [one, two, three] = split(evals, 3).map(({ shard }) => ({
    ...{ name: `s${shard.index}`, identity: `s${shard.index}` },
    shards: [shard],
  }))
  const other = { name: 'x', identity: 'x', shards: [split(evals, 3, { c: 9000, d: 1 })[2].shard] }

  expect(problemsOfShards([three, one, two, { ...two, name: 'copy' }])).toEqual([])
  expect(problemsOfShards([one, two])).toEqual(['Shard 3/3 is missing from the run of s1, s2.'])
  expect(problemsOfShards([one, two, three, { ...two, name: 'again', identity: 'again' }])).toEqual([
    'Shard 2/3 ran more than once: in s2, again.',
  ])
  expect(problemsOfShards([one, two, other]).join('\n')).toMatch(
    /3\/3 is missing.*1\/3, 2\/3 are missing.*same agents/s,
  )
})
