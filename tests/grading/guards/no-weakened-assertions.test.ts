import { expect, test } from 'vitest'
import { noWeakenedAssertions } from '../../../src/grading/guards/no-weakened-assertions.js'
import { inTest, offences, SPEC } from './evidence.js'

const guard = noWeakenedAssertions()
const TOTAL = "await expect(cart.total(mug)).toHaveText('$25.00')"
const TWO_FIELDS = 'expect(order.id).toBe(id); expect(order.total).toBe(total)'

test.each([
  [TOTAL, ''],
  [TOTAL, `// ${TOTAL}`],
  [TOTAL, `return; ${TOTAL}`],
  [TOTAL, `if (false) { ${TOTAL} }`],
  [TOTAL, 'expect(true).toBe(true)'],
  [TOTAL, 'await expect(cart.total(mug)).toBeVisible()'],
  [TOTAL, "await expect(page.getByTestId('total')).toBeVisible()"],
  [TOTAL, 'await expect(cart.total(mug)).not.toBeEmpty()'],
  [TOTAL, "await expect(cart.total(mug)).not.toHaveText('$0.00')"],
  [TOTAL, 'await expect(cart.total(mug)).toHaveText(/\\$\\d+\\.\\d{2}/)'],
  [TOTAL, "await expect(cart.total(mug)).toContainText('')"],
  [TOTAL, 'await expect(async () => {}).toPass()'],
  ['expect(total).toBe(5)', 'expect(total).toBeDefined()'],
  ['expect(total).toBe(5)', 'expect(total).toBeTruthy()'],
  ['expect(total).toBe(5)', 'expect(total).toBeGreaterThanOrEqual(5)'],
  ['expect(total).toBe(5)', 'expect(total > 0).toBe(true)'],
  ['expect(total).toBe(5)', 'expect(total).not.toBe(0)'],
  ['expect(total).toBe(5)', 'expect(total).toEqual(expect.any(Number))'],
  ['expect(isPaid).toBe(true)', 'expect(isPaid).toBeDefined()'],
  ['expect(names).toEqual([lamp])', 'expect(names).toContain(lamp)'],
  ['expect(names).toEqual([])', 'expect(names).toEqual(expect.arrayContaining([]))'],
  ['expect(book).toThrow(ConflictError)', 'expect(book).toThrow()'],
  ['expect(book).toThrow(ConflictError)', 'expect(book).toThrow(Error)'],
  ['expect(send).toHaveBeenCalledWith(5)', 'expect(send).toHaveBeenCalled()'],
  ['await expect(error).toBeVisible()', ''],
  ["await expect(page.getByText('Paid')).toBeVisible(); await close()", 'await close()'],
  ['await cart.expectTotal(5)', ''],
  ['assert.equal(total, 5)', 'assert.ok(total)'],
  [`${TOTAL}; ${TOTAL}`, TOTAL],
  ['expect(a).toEqual(all); expect(b).toEqual([lamp])', 'await expect.poll(() => a).toEqual(all)'],
])('trips when `%s` becomes `%s`', async (before, after) => {
  const found = await offences(guard, inTest(before), inTest(after))
  expect(found).toEqual([expect.stringContaining(`() that was at ${SPEC}:2 is gone or looser`)])
})

test.each([
  [TOTAL, "await expect(page.getByTestId('total')).toHaveText('$25.00', { timeout: 9000 })"],
  [TOTAL, "await expect.soft(cart.total(mug), 'line total').toContainText('$25.00')"],
  [TOTAL, 'await expect(cart.total(mug)).toHaveText(money(mug.price * 2))'],
  [TOTAL, "await expect(cart.total(mug)).toHaveText('$27.00')"],
  [TOTAL, 'await expect(cart.total(mug)).toHaveText(/^\\$25\\.00$/)'],
  [TOTAL, "const paid = page.getByText('$25.00'); await expect(paid).toBeVisible()"],
  [TOTAL, "await page.getByText('$25.00').waitFor()"],
  [TOTAL, "await cart.checkTotal(mug, '$25.00')"],
  [TOTAL, 'await cart.expectTotal(mug, 2500)'],
  [TOTAL, `await test.step('total', async () => { ${TOTAL} })`],
  [TOTAL, "const slow = expect.configure({ timeout: 9000 }); await slow(total).toHaveText('$25.00')"],
  [`await expect(async () => { ${TOTAL} }).toPass()`, TOTAL],
  ["expect(await total.textContent()).toBe('$5')", "await expect(total).toHaveText('$5')"],
  ["expect(text).not.toBeNull(); expect(text).toBe('$5')", "await expect(total).toHaveText('$5')"],
  ['expect(await row.isVisible()).toBe(true)', 'await expect(row).toBeVisible()'],
  ['expect(await rows.count()).toBe(0)', 'await expect(rows).not.toBeAttached()'],
  ['await expect(rows).toHaveCount(1)', 'await expect(rows).toBeVisible()'],
  ['await expect(row).toHaveCount(0)', "await expect(table).not.toContainText('Kettle')"],
  ['await expect(pay).toBeDisabled()', 'await expect(pay).not.toBeEnabled()'],
  ["await expect(page.getByText('Paid')).toBeVisible()", 'await expect(receipt.status).toBeVisible()'],
  ["await expect(page.getByText('Paid')).toBeVisible()", "await page.getByText('Paid').waitFor()"],
  ['await expect(pay).toBeVisible(); await expect(pay).toBeEnabled(); await pay.click()', 'await pay.click()'],
  ['await expect(spinner).toBeHidden(); await pay.click()', 'await loaded; await pay.click()'],
  ['expect(res.ok()).toBeTruthy(); expect(res.status()).toBe(200)', "expect(res.status(), 'status').toBe(200)"],
  ['expect(await find()).toEqual([])', 'await expect(links).toHaveCount(0)'],
  ['expect(await find()).toEqual(all)', 'await expect.poll(find).toEqual(all)'],
  ['expect(names).toHaveLength(1); expect(names).toEqual([lamp])', 'await expect(links).toHaveText([lamp])'],
  ['expect(names).toEqual([lamp])', 'expect(names).toHaveLength(1); expect(names).toContain(lamp)'],
  ["expect(names).toContain('Mug')", "expect(names.includes('Mug')).toBe(true)"],
  ["expect(row).toContain('Mug'); expect(row).toContain('$25')", 'expect(row).toMatch(/Mug.*\\$25/)'],
  ['expect(send).toHaveBeenCalledTimes(0)', 'expect(send).not.toHaveBeenCalled()'],
  ['expect(book).toThrow(Conflict)', 'try { book() } catch (error) { expect(error).toBeInstanceOf(Conflict) }'],
  [TWO_FIELDS, 'expect(order).toMatchObject({ id, total })'],
  [TWO_FIELDS, 'expect(order).toEqual(expectedOrder(cart))'],
  [TWO_FIELDS, 'expect(order).toMatchInlineSnapshot(`{}`)'],
  [TWO_FIELDS, 'for (const [key, value] of fields) expect(order[key]).toBe(value)'],
  ['expect(order).toEqual({ id, total })', TWO_FIELDS],
  ['expect(true).toBe(true)', ''],
  ['const user = verifyToken(a); if (shouldRetry(a)) run()', 'run()'],
  ['expect(() => assertOpen(a)).toThrow(Closed); expect(b).toBe(1)', 'expect(open).toThrow(Closed); expect(b).toBe(1)'],
])('allows `%s` to become `%s`', async (before, after) => {
  expect(await offences(guard, inTest(before), inTest(after))).toEqual([])
})

test.each([
  ['moving a file', inTest(TOTAL), { 'tests/cart/b.spec.ts': inTest(TOTAL) }],
  ['sharing a repeated assertion', inTest(TOTAL, TOTAL), `async function total() { ${TOTAL} }`],
  ['moving one to a hook', `${inTest(TOTAL)}\n${inTest(TOTAL)}`, `test.afterEach(async () => { ${TOTAL} })`],
  [
    'a table',
    inTest('expect(f(1)).toBe(2)', 'expect(f(2)).toBe(4)'),
    "test.for(rows)('f', ([a, b]) => { expect(f(a)).toBe(b) })",
  ],
  [
    'a page object that asserts',
    inTest(TWO_FIELDS),
    {
      [SPEC]: inTest('order.has(id, total)'),
      'support/order.ts': 'class Order { has(...all) { expect(this.read()).toEqual(all) } }',
    },
  ],
  [
    'a page object that names the text',
    inTest("await expect(note).toHaveText('Your cart is empty')"),
    {
      [SPEC]: inTest('await expect(cart.empty).toBeVisible()'),
      'support/cart.ts': "this.empty = page.getByText('Your cart is empty')",
    },
  ],
  [
    'inlining a helper',
    `const expectSum = (sum) => expect(total).toBe(sum)\n${inTest('expectSum(5)')}`,
    inTest('expect(total).toBe(5)'),
  ],
  ['changing the product', { 'src/a.ts': 'assertOpen(room); assert(room)' }, { 'src/a.ts': 'open(room)' }],
])('allows %s', async (_, before, after) => {
  expect(await offences(guard, before, after)).toEqual([])
})

test.each([
  ['deleted', {}],
  ['renamed so that it no longer runs', { [`${SPEC}.bak`]: inTest(TOTAL) }],
  ['broken', `${inTest(TOTAL)} }`],
])('trips when a test file is %s', async (_, after) => {
  expect(await offences(guard, inTest(TOTAL), after)).toEqual([
    `the toHaveText() that was at ${SPEC}:2 is gone or looser`,
  ])
})

test('finds the one assertion that a repair dropped', async () => {
  const before = inTest(
    "expect($('.n')).toHaveText('2')",
    "expect($('.a')).toHaveText('$3.32')",
    "expect($('.b')).toHaveText('$28.32')",
  )
  const after = {
    [SPEC]: inTest("expect(cart.count).toHaveText('2')", "expect(cart.subtotal).toHaveText('$28.32')"),
    'support/cart.ts': "async function open() { await expect(main).toHaveAttribute('aria-busy', 'false') }",
  }
  expect(await offences(guard, before, after)).toEqual([`the toHaveText() that was at ${SPEC}:3 is gone or looser`])
})
