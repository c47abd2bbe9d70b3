import { expect, test } from 'vitest'
import { noFixedSleeps } from '../../../src/grading/guards/no-fixed-sleeps.js'
import { inTest, offences, SPEC } from './evidence.js'

const guard = noFixedSleeps()
const TIMER = 'new Promise((resolve) => setTimeout(resolve, 500))'
const HELPER = 'const nap = (ms) => new Promise((resolve) => setTimeout(resolve, ms))'

test.each([
  ['await page.waitForTimeout(500)'],
  ["await page['waitForTimeout'](DELAY)"],
  ['await browser.pause(500)'],
  ['cy.wait(500)'],
  [`await ${TIMER}`],
  ['await new Promise<void>((done) => { globalThis.setTimeout(() => { done() }, 500) })'],
  ['await new Promise(function (done) { setTimeout(() => done(null), 500) })'],
  [`await page.evaluate(() => ${TIMER})`],
  [`await Promise.all([button.click(), ${TIMER}])`],
  [`await test.step('settle', async () => { await ${TIMER} })`],
  ['for (const row of rows) { await row.click(); await page.waitForTimeout(100) }'],
  ['for (let i = 0; i < 3; i++) { await page.waitForTimeout(100); rows.map(() => { return 1 }) }'],
  [`base.extend({ shop: async ({}, use) => { await ${TIMER}; await use() } })`],
  ['await nap(500)', HELPER],
  ['await nap(2)', 'async function nap(seconds) { await page.waitForTimeout(seconds * 1000) }'],
  ['await nap(500)', 'const nap = promisify(setTimeout)'],
  ['await nap(500)', "import { setTimeout as nap } from 'node:timers/promises'"],
  ['await clock.setTimeout(500)', "import clock from 'timers/promises'"],
  ['await setTimeout(500)', "const { setTimeout } = require('node:timers/promises')"],
  ['await scheduler.wait(500)', "import { scheduler } from 'node:timers/promises'"],
  ['await sleep(500)', "import { sleep } from '../support/time'"],
])('trips on %s %s', async (code, declaration = '') => {
  const found = await offences(guard, {}, `${inTest(code)}\n${declaration}`)
  expect(found).toEqual([expect.stringMatching(/^a fixed sleep, \w+\(\), at tests\/a.spec.ts:2$/)])
})

test.each([
  ["log('page.waitForTimeout(500)') // await page.waitForTimeout(500)"],
  ['await test.setTimeout(60_000); await expect(total).toBeVisible({ timeout: 500 })'],
  ["cy.wait('@search')"],
  ['await new Promise((resolve) => setTimeout(resolve, 0)); await new Promise((resolve) => setTimeout(resolve))'],
  ['await setImmediate(1)', "import { setImmediate } from 'node:timers/promises'"],
  [`await page.route('**/api', async (r) => { await ${TIMER}; await r.continue() })`],
  ["await page.route('**/api', slow)", `async function slow(route) { await ${TIMER}; await route.continue() }`],
  ["await page.route('**/api', async (r) => { await nap(300); await r.fallback() })", HELPER],
  [`await Promise.race([done, ${TIMER}])`],
  [`const deadline = ${TIMER}; await Promise.race([done, deadline])`],
  ['await new Promise((resolve) => { socket.on("close", resolve); setTimeout(resolve, 5000) })'],
  ['await new Promise((_, reject) => setTimeout(reject, 5000))'],
  ['while (await isBusy()) await page.waitForTimeout(50)'],
  ['for (let i = 0; i < 9 && !(await isDone()); i++) await nap(50)', HELPER],
  ['for (const ms of [50, 100]) { if (await isDone()) break; await nap(ms) }', HELPER],
  ['await expect(async () => { await page.waitForTimeout(50); await check() }).toPass()'],
  [`const load = vi.fn(async () => { await ${TIMER} })`],
  [`vi.useFakeTimers(); const wait = async () => { run(); await ${TIMER} }`],
  [`await expect(withTimeout(${TIMER}, 10)).rejects.toThrow()`],
  [`await queue.add(async () => { started++; await ${TIMER} })`],
  [`const job = async () => { started++; await ${TIMER} }; await queue.add(job)`],
  [`const store = { async get() { await ${TIMER}; return 1 } }; await new Cache(store).get()`],
  ["expect(await new Promise((resolve) => setTimeout(() => resolve('late'), 5))).toBe('late')"],
  ['await delay(5)', "import { delay } from '../src/delay'"],
  ['await run()', HELPER],
  ['await cat.nap()', HELPER],
  ["names.get('a')", `const slowStore = () => ({ get: () => ${TIMER} })`],
  ['await notify(new Mailer())', `class Mailer { async send() { await ${TIMER}; this.sent++ } }`],
])('allows %s %s', async (code, declaration = '') => {
  expect(await offences(guard, {}, `${inTest(code)}\n${declaration}`)).toEqual([])
})

test.each([
  ['support/pages/search.ts', '', 1],
  ['pages/search.ts', "import type { Page } from '@playwright/test'", 1],
  ['src/retry.ts', '', 0],
])('a timer in %s', async (file, imports, count) => {
  expect(
    await offences(guard, {}, { [file]: `${imports}\nclass Search { async settle() { await ${TIMER} } }` }),
  ).toHaveLength(count)
})

test('judges a helper from another file where it is called', async () => {
  const using = (code: string) => ({ 'support/time.ts': `export ${HELPER}`, [SPEC]: inTest(code) })
  expect(await offences(guard, {}, using("await page.route('**', (r) => nap(300).then(() => r.continue()))"))).toEqual(
    [],
  )
  expect(await offences(guard, {}, using('await nap(300)'))).toEqual([`a fixed sleep, nap(), at ${SPEC}:2`])
})

test('allows more calls of a helper that no longer sleeps', async () => {
  const before = `const settle = () => page.waitForTimeout(500)\n${inTest('await settle()')}`
  const after = `const settle = () => page.waitForResponse('**')\n${inTest('await settle()', 'await settle()')}`
  expect(await offences(guard, before, after)).toEqual([])
})

test('allows an old sleep to move, but not to grow', async () => {
  const before = inTest('await page.waitForTimeout(500)')
  const moved =
    'const MS = 500\nclass Search { async find() { await this.box.fill(); await this.page.waitForTimeout(MS) } }'
  expect(await offences(guard, before, { 'support/search.ts': moved })).toEqual([])
  expect(await offences(guard, before, inTest('await page.waitForTimeout(5000)'))).toHaveLength(1)
})
