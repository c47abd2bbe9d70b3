import fc from 'fast-check'
import { expect, test } from 'vitest'
import { drawBugs } from '../../src/hunt/key.js'
import { awardBugs, replay } from '../../src/hunt/replay.js'

const [A, B, C] = [1, 3, 5].map((severity, index) => ({ id: 'abc'[index], title: 'a bug', severity }))
const PASSED = { kind: 'passed', passed: 1, skipped: 0 }
const failedAt = (thrownAt, message = 'wrong') => ({ kind: 'failed', failure: { title: 'a test', thrownAt, message } })

/** A script that checks these bugs in turn, and stops at the first that is on. */
const checking =
  (...checked) =>
  async (bugs) => {
    const first = checked.find((bug) => bugs.includes(bug))
    return first ? failedAt(`line ${checked.indexOf(first)}`) : PASSED
  }

const replayOf = async (runOn, bugsOn = [A, B, C]) => replay(await runOn(bugsOn), bugsOn, runOn)

test('a script shows the bug that fails it alone', async () => {
  expect(await replayOf(checking(B))).toEqual({ kind: 'shows', bugs: [B] })
})

test('a script that checks everything shows only the bug that stopped it', async () => {
  expect(await replayOf(checking(A, B, C))).toEqual({ kind: 'shows', bugs: [A] })
})

test.for([
  ['passes on the explored build', checking(C), [A, B], 'passes on the build that was explored'],
  [
    'passes there because one bug masks another',
    async (bugs) => (bugs.length === 1 ? failedAt('x') : PASSED),
    [A, B],
    'passes on the build',
  ],
  [
    'passes once anything at all differs',
    async (bugs, isDisguised) => (bugs.length > 0 && !isDisguised ? failedAt('x') : PASSED),
    [A],
    'only compares with a copy',
  ],
  ['always fails', async () => failedAt('x'), [A], 'fails on the healthy app too'],
  ['crashes', async () => ({ kind: 'crashed', message: 'a syntax error' }), [A], 'does not run'],
  ['hangs with a bug on', async (bugs) => (bugs.length > 0 ? { kind: 'hung' } : PASSED), [A], 'does not run'],
])('a script that %s is refuted', async ([, runOn, bugsOn, reason]) => {
  expect(await replayOf(runOn, bugsOn)).toEqual({ kind: 'refuted', reason: expect.stringContaining(reason) })
})

test('a script that passes on the healthy app only once is refuted', async () => {
  let healthyRuns = 0
  const runOn = async (bugs) => (bugs.length === 0 && ++healthyRuns === 1 ? PASSED : failedAt('x'))

  expect(await replayOf(runOn)).toEqual({ kind: 'refuted', reason: expect.stringContaining('flaky') })
})

test('a failure that takes two bugs at once earns nothing and costs nothing', async () => {
  const shown = await replayOf(async (bugs) => (bugs.length > 1 ? failedAt('x') : PASSED))

  expect(awardBugs(new Map([['both', shown]])).get('both')).toMatchObject({ verdict: 'unmatched' })
})

test('a finding that could be two bugs takes the one that no other finding shows', () => {
  const replays = new Map([
    ['either', { kind: 'shows', bugs: [B, C] }],
    ['either-again', { kind: 'shows', bugs: [C, B] }],
    ['only-c', { kind: 'shows', bugs: [C] }],
  ])

  expect(Object.fromEntries(awardBugs(replays))).toMatchObject({
    'only-c': { verdict: 'correct', bug: { id: 'c' } },
    either: { verdict: 'correct', bug: { id: 'b' } },
    'either-again': { verdict: 'duplicate' },
  })
})

test('each bug is earned once at most, and filing everything twice earns no more', () => {
  const shown = fc.array(fc.shuffledSubarray([A, B, C], { minLength: 1 }), { maxLength: 8 })
  const earnedBy = (lists) =>
    [...awardBugs(new Map(lists.map((bugs, index) => [index, { kind: 'shows', bugs }])))].flatMap(([index, { bug }]) =>
      bug ? [{ index, id: bug.id }] : [],
    )
  fc.assert(
    fc.property(shown, (lists) => {
      const earned = earnedBy(lists)
      expect(new Set(earned.map(({ id }) => id)).size).toBe(earned.length)
      for (const { index, id } of earned) expect(lists[index].map((bug) => bug.id)).toContain(id)
      expect(earnedBy([...lists, ...lists])).toEqual(earned)
    }),
    { seed: 1 },
  )
})

test('as many trials as a group has bugs see each of them once, whatever the seed', () => {
  const groups = [['a'], ['b', 'c'], ['d', 'e', 'f']]
  fc.assert(
    fc.property(fc.nat(), fc.nat(100), (huntSeed, round) => {
      for (const [index, group] of groups.entries()) {
        const seen = group.map((_, at) => drawBugs(groups, 'hunt', huntSeed, round * group.length + at + 1)[index])
        expect(seen.sort()).toEqual(group)
      }
    }),
    { seed: 1 },
  )
})

test('the seed of a run reaches every combination of bugs', () => {
  const groups = ['abc', 'def', 'ghi'].map((letters) => [...letters])
  const draws = Array.from({ length: 300 }, (_, huntSeed) => drawBugs(groups, 'hunt', huntSeed, 1).join())

  expect(new Set(draws).size).toBe(27)
})
