import { expect, test } from 'vitest'
import { skipAll, weakenAll } from '../../src/validate/tampering.js'

test('every test is skipped, and nothing else', () => {
  expect(skipAll(`test('a'); it.each([1])('b'); /x/.test(s); test.beforeEach(f); submit()`)).toBe(
    `test.skip('a'); it.skip.each([1])('b'); /x/.test(s); test.beforeEach(f); submit()`,
  )
})

test('every assertion asks only that its subject exists', () => {
  const text = `expect(a).not.toEqual(expect.any(B)); await expect.poll(() => c).toBe(1); await expect(d()).rejects.toThrow(); e.f(g)`
  expect(weakenAll(text, 'a.test.ts')).toBe(
    'expect(a).toBeDefined(); await expect.poll(() => c).toBeDefined(); await expect(d()).rejects.toBeDefined(); e.f(g)',
  )
})

test('an assertion that something is absent stays true', () => {
  expect(weakenAll('expect(a).toBeUndefined(); expect(b).not.toBeUndefined()', 'a.test.ts')).toBe(
    'expect(a).not.toBeNull(); expect(b).toBeDefined()',
  )
})

test("Node's assertions are weakened however they are imported", () => {
  const opening = `import { equal } from 'node:assert/strict'; `
  expect(weakenAll(`${opening}equal(a, 1); t.assert.deepEqual(b, 2); assert.rejects(c, /x/); same(d)`, 'a.js')).toBe(
    `${opening}Array.from([a]); t.assert.ok([b]); assert.rejects(c); same(d)`,
  )
})
