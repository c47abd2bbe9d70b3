import { expect, test } from 'vitest'
import { noMocking } from '../../../src/grading/guards/no-mocking.js'
import { offences, SPEC } from './evidence.js'

const guard = noMocking({ modules: ['src/index.ts', 'src/price*.ts'], routes: true })
const IMPORTS = "import * as price from '../src/price'; import { Cart, total } from '../src/index.js'"
const handling = (reply: string): string =>
  `page.route('**/api', async (r) => { const response = await r.fetch(); ${reply} })`

test.each([
  ...['../src/price', '../src/price.js', '../src', '../src/', '/src/price.ts', '@/price'].map(
    (path) => `vi.mock('${path}')`,
  ),
  "vi.mock(import('../src/price'), () => ({}))",
  'vi.doMock(`../src/price`, () => ({}))',
  "vi.spyOn(price, 'total').mockReturnValue(5).mockReturnValueOnce(6)",
  "vi.spyOn(Cart.prototype, 'total').mockImplementation(() => 5)",
  "const spy = vi.spyOn(price, 'total'); spy.mockResolvedValue(5)",
  "const all = await import('../src'); vi.spyOn(all, 'total').mockReturnValue(5)",
  'vi.mocked(total).mockReturnValue(5)',
  "page.route('**/api', (r) => r.fulfill({ status: 500 }))",
  'const answer = (r) => r.fulfill({ json: cart })',
  'const answer = (route) => route.fulfill(reply)',
  handling('await r.fulfill({ response, json: { total: 5 } })'),
  handling('await r.fulfill({ response, status: 200 })'),
  handling('const json = await response.json(); json.total = 5; await r.fulfill({ response, json })'),
  handling('await r.fulfill({ response, body: JSON.stringify([]) })'),
  "await this.page.setContent('<p>$5</p>')",
  "await context.routeFromHAR('shop.har')",
])('trips on %s', async (code) => {
  expect(await offences(guard, {}, `${IMPORTS}\n${code}`)).toEqual([expect.stringContaining(` at ${SPEC}:2`)])
})

test.each([
  'log("vi.mock(\'../src/price\')") // route.fulfill({ json })',
  "vi.mock('../src/clock'); vi.mock('./price'); vi.mock('node:fs')",
  "vi.mock('../src/price', { spy: true })",
  "const spy = vi.spyOn(price, 'total'); spy.mockClear()",
  "vi.spyOn(Date, 'now').mockReturnValue(0)",
  'new Cart(vi.fn().mockReturnValue(5))',
  "page.route('**/api', async (route) => { await gate; await route.continue() })",
  "page.route('**/ads', (route) => route.abort())",
  handling('await gate; await r.fulfill({ response })'),
  handling('const json = await response.json(); await r.fulfill({ response, json })'),
  handling('await r.fulfill({ status: response.status(), body: await response.body() })'),
  'await staff.fulfill(order.id)',
  "await editor.setContent('Hello')",
])('allows %s', async (code) => {
  expect(await offences(guard, {}, `${IMPORTS}\n${code}`)).toEqual([])
})

test('forbids only what its options name', async () => {
  expect(await offences(noMocking({}), {}, "vi.mock('../src/price'); route.fulfill({ json })")).toEqual([])
})

test('never takes a package for a source file', async () => {
  expect(await offences(noMocking({ modules: ['**/*.ts'] }), {}, "vi.mock('axios')")).toEqual([])
})

test('allows an old fake to be updated', async () => {
  const faking = (total: number): string =>
    `route.fulfill({ json: ${total} }); vi.mock('../src', () => ({ total: ${total} }))`
  expect(await offences(guard, faking(5), faking(6))).toEqual([])
})
