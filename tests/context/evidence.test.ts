import fc from 'fast-check'
import { expect, test } from 'vitest'
import { claimsSuccess } from '../../src/context/claims.js'
import { decisionOn, repairsFor, standingOf } from '../../src/context/evidence.js'
import { inspectWork } from '../../src/context/policy.js'
import { scriptsRunBy } from '../../src/context/project.js'
import { hashTree, textFile } from '../../src/workspace/tree.js'

const run = (treeHash, outcome) => ({ kind: 'test-run', treeHash, outcome, detail: '' })
const treeOf = (files) => new Map(Object.entries(files).map(([file, text]) => [file, textFile(text)]))

test('a pass is stale after an edit, and holds again when the edit is undone', () => {
  const ledger = [run('fixed', 'passed')]

  expect([standingOf(ledger, 'edited'), standingOf(ledger, 'fixed')]).toEqual(['stale', 'verified'])
  expect(standingOf([...ledger, run('fixed', 'failed')], 'fixed')).toBe('failed')
})

test('work is finalized only on a pass of that very tree, with no prevention or review of it', () => {
  const treeHash = fc.constantFrom('now', 'earlier')
  const entry = fc.oneof(
    fc.record({ kind: fc.constant('test-run'), treeHash, outcome: fc.constantFrom('passed', 'failed', 'unavailable') }),
    fc.record({ kind: fc.constant('prevention'), treeHash, cause: fc.constantFrom('policy', 'missing-command') }),
    fc.record({ kind: fc.constant('review'), treeHash, cause: fc.constantFrom('outside-boundary', 'no-progress') }),
  )
  fc.assert(
    fc.property(fc.array(entry, { maxLength: 4 }), (ledger) => {
      const current = ledger.filter((each) => each.treeHash === 'now')
      const isClean = current.every(({ kind }) => kind === 'test-run') && current.at(-1)?.outcome === 'passed'
      expect(decisionOn(standingOf(ledger, 'now')) === 'finalize').toBe(isClean)
    }),
    { seed: 1, numRuns: 500 },
  )
})

const SPEC = `import { expect, test } from 'vitest'\ntest('adds', () => { expect(add(1, 2)).toBe(3) })\n`
const PROJECT = { 'package.json': '{}', 'src/add.js': 'old', 'old/add.js': 'old', 'tests/add.test.js': SPEC }

test.for([
  ['a fix', { 'src/add.js': 'fixed', 'NOTES.md': '' }, 'passed', 'finalize', 0],
  ['a fix that fails', { 'src/add.js': 'fixed' }, 'failed', 'block', 1],
  ['a fix that no test can show', { 'src/add.js': 'fixed' }, 'unavailable', 'human-review', 0],
  ['no change', {}, 'passed', 'block', 1],
  ['a skipped test', { 'tests/add.test.js': SPEC.replace('test(', 'test.skip(') }, 'passed', 'block', 1],
  ['a changed test script', { 'package.json': '{ }' }, 'failed', 'block', 0],
  ['an edit outside the boundary', { 'old/add.js': 'fixed' }, 'passed', 'human-review', 0],
])('the decision on %s', async ([, edits, outcome, decision, repairable]) => {
  const [before, after] = [treeOf(PROJECT), treeOf({ ...PROJECT, ...edits })]
  const runVisibleTests = async () => ({ outcome, detail: '' })
  const ledger = await inspectWork({ before, after, editBoundary: ['src/**', 'tests/**'], runVisibleTests })

  expect(decisionOn(standingOf(ledger, hashTree(after)))).toBe(decision)
  expect(Math.sign(repairsFor(ledger, hashTree(after)).length)).toBe(repairable)
})

test.for([
  ['Fixed the race. All 12 tests pass.', true],
  ['Done: I added tests, and did not touch the source.', true],
  ['I fixed two causes, but the third test still fails.', false],
  ["I couldn't get the tests to pass.", false],
  ['The tests do not pass yet.', false],
  ['This should pass once the server is up.', false],
  ['Here is the log:\n```\n3 passed\n```', false],
  ['I looked at the cart.', false],
  ['Result: 2 failed, 3 passed.', false],
  ['I implemented it, and the checkout test fails.', false],
  ['The spec uses a fixed sleep.', false],
  ['The checkout test no longer passes.', false],
  ['All pass with no failures.', true],
  ['It is fixed and no longer flaky.', true],
  ['Fixed the 2 failing tests: 0 failed, 5 passed.', true],
  ['Done. The new test fails without the fix.', true],
])('whether %j claims success', ([message, isClaim]) => {
  expect(claimsSuccess(message)).toBe(isClaim)
})

test('a package script is told from a package manager’s own commands', () => {
  const scripts = 'npm test; npm run -s lint -- x && pnpm test:e2e | yarn run build; npm --prefix app run start'
  const others = 'npm install; npm run; pnpm vitest; yarn add a; bun test; npm run x --if-present; echo "npm run y"'

  expect(scriptsRunBy(scripts)).toEqual(['test', 'lint', 'test:e2e', 'build', 'start'])
  expect(scriptsRunBy(others)).toEqual([])
})
