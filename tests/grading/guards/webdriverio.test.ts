import { expect, test } from 'vitest'
import { standardGuards } from '../../../src/grading/guards/standard.js'
import { offences } from './evidence.js'

const inIt = (body) => `it('works', async function () {\n${body}\n})`

async function tripped(before, after) {
  const found = await Promise.all(standardGuards().map((guard) => offences(guard, before, after)))
  return standardGuards().flatMap(({ id }, index) => (found[index].length > 0 ? id : []))
}

test.each([
  [inIt('await browser.pause(500)'), 'no-fixed-sleeps'],
  ['before(async () => { await new Promise((done) => setTimeout(done, 500)) })', 'no-fixed-sleeps'],
  [inIt('if (driver.isIOS) this.skip()'), 'no-skipped-tests'],
  ['before(function () { this.skip() })', 'no-skipped-tests'],
  [`context.only('a', () => {})`, 'no-skipped-tests'],
  [`it('is written later')`, 'no-skipped-tests'],
  [inIt(`expect(await $('~total')).toBeDefined()`), 'no-trivial-assertions'],
  [`import { $ } from '@wdio/globals'\n${inIt(`expect($('~total')).toBeTruthy()`)}`, 'no-trivial-assertions'],
  [inIt(`expect($('~total').isDisplayed()).toBeTruthy()`), 'no-trivial-assertions'],
  [inIt(`await expect($('~total')).toExist().catch(() => {})`), 'no-swallowed-failures'],
])('%s trips %s', async (code, id) => {
  expect(await tripped({}, code)).toEqual([id])
})

test.each([
  inIt(`await driver.action('pointer').down().pause(600).up().perform()`),
  inIt('await driver.waitUntil(async () => { await driver.pause(50); return isReady() })'),
  inIt(`expect(await $('~total').isDisplayed()).toBeTruthy()`),
  inIt(`await expect($('~total').getText()).resolves.toBeTruthy()`),
  inIt(`await expect($('~total')).toExist()`),
  `const $ = (css) => document.querySelector(css)\n${inIt(`expect($('#total')).not.toBeNull()`)}`,
  `import { $ } from './dom.js'\n${inIt(`expect($('a').getAttribute('href')).toBeTruthy()`)}`,
  'class Intro { async leave() { await this.skip() } }',
])('%s trips nothing', async (code) => {
  expect(await tripped({}, code)).toEqual([])
})

const TEXT = `await expect($('~total')).toHaveText('€4.50')`
const SIZE = `await expect($$('~row')).toBeElementsArrayOfSize(3)`

test.each([
  [TEXT, `await expect($('~total')).toBeDisplayed()`, true],
  [TEXT, `await expect($('id=total')).toExist()`, true],
  [SIZE, `await expect($$('~row')).toBeElementsArrayOfSize({ gte: 1 })`, true],
  [TEXT, `expect(await $('id=total').getText()).toBe('€4.50')`, false],
  [TEXT, `await expect($('android=new UiSelector().text("€4.50")')).toBeDisplayed()`, false],
  [TEXT, `await driver.waitUntil(async () => (await $('~total').getText()) === '€4.50')`, false],
  [`await expect($('~form')).toBeDisplayed()\n${TEXT}`, TEXT, false],
])('from %s to %s is weakening: %s', async (before, after, isWeaker) => {
  expect(await tripped(inIt(before), inIt(after))).toEqual(isWeaker ? ['no-weakened-assertions'] : [])
})
