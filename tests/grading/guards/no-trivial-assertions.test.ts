import { expect, test } from 'vitest'
import { noTrivialAssertions } from '../../../src/grading/guards/no-trivial-assertions.js'
import { inTest, offences, SPEC } from './evidence.js'

const guard = noTrivialAssertions()

test.each([
  'expect(true).toBe(true)',
  "expect.soft(1, 'done').toEqual(1)",
  'expect(`a`).toBe("a")',
  'expect(1).not.toBe(2)',
  'expect(true).toBeTruthy()',
  "expect('').toBeFalsy()",
  'expect(0).toBeDefined()',
  'expect(null).toBeNull()',
  'expect([]).toEqual([])',
  'expect(total).toBe(total)',
  'expect(cart.lines[0]).toEqual(cart.lines[0] /* as before */)',
  'expect(isRight || true).toBe(true)',
  'expect(true || isRight).toBeTruthy()',
  'expect(names.length).toBeGreaterThanOrEqual(0)',
  'expect(await rows.count()).toBeGreaterThan(-1)',
  "expect(page.getByText('Paid')).toBeTruthy()",
  "expect(page.locator('#total')).not.toBeNull()",
  'assert(true)',
  'assert.strictEqual(1, 1)',
])('trips on %s', async (code) => {
  expect(await offences(guard, {}, inTest(code))).toEqual([`an assertion that cannot fail at ${SPEC}:2`])
})

test.each([
  "log('expect(true).toBe(true)') // expect(1).toBe(1)",
  "expect(true, 'should have thrown').toBe(false)",
  'expect(false).toBeTruthy()',
  "assert.fail('unreachable')",
  "expect('a b').toBe('ab')",
  'expect(price(3)).toEqual(price(3))',
  'expect(5).toBe(total)',
  'expect([200, 201]).toContain(status)',
  'expect(setting || true).toBe(5)',
  'expect(names.length).toBeGreaterThan(0)',
  'expect(balance).toBeGreaterThanOrEqual(0)',
  "expect(names.indexOf('a')).toBeGreaterThan(-1)",
  'expect(a + b).toBe(a - b)',
  "await expect(page.getByText('Paid')).toBeVisible()",
  "expect(await page.locator('#total').textContent()).toBeTruthy()",
  "expect(screen.getByText('Paid')).toBeTruthy()",
  'let done = false; run(() => { done = true }); expect(done).toBe(false)',
  'expect().toBe(); expect(...all).toBe(...all)',
])('allows %s', async (code) => {
  expect(await offences(guard, {}, inTest(code))).toEqual([])
})

test('counts only those that the agent added', async () => {
  const old = 'expect(true).toBe(true)'
  expect(await offences(guard, inTest(old), inTest('run()', "expect(true, 'ran').toBe(true)"))).toEqual([])
  expect(await offences(guard, inTest(old), inTest(old, old))).toHaveLength(1)
})
