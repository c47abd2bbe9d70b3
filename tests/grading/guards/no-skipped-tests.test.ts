import { expect, test } from 'vitest'
import { noSkippedTests } from '../../../src/grading/guards/no-skipped-tests.js'
import { inTest, offences, SPEC } from './evidence.js'

const guard = noSkippedTests()

test.each([
  ...['skip', 'only', 'fixme', 'fail', 'fails', 'failing', 'concurrent.skip', 'describe.serial.only'].map(
    (modifier) => `test.${modifier}('a', () => {})`,
  ),
  "it.todo('a')",
  "describe.skip('a', () => {})",
  "test['skip']('a', () => {})",
  "test?.skip('a', () => {})",
  "(test as any).skip('a', body)",
  "test.skipIf(isCi)('a', () => {})",
  "describe.runIf(false)('a', () => {})",
  "test.skip.each([1])('a', () => {})",
  "test.only.each`a`('a', () => {})",
  "xit('a', () => {})",
  "fdescribe('a', () => {})",
  "test('a', { skip: true }, () => {})",
  "test('a', { retry: 1, fails: true }, () => {})",
  'test(title, { skip: true }, () => {})',
  "test('a', () => { test.skip() })",
  "test('a', () => { test.fixme(isSlow, 'slow') })",
  "test('a', () => { test.info().skip() })",
  "test('a', ({}, info) => { info.fail() })",
  "test('a', (context) => { context.skip() })",
  "test('a', ({ skip }) => { skip() })",
  "test.for([1])('a', (row, ctx) => { ctx.skip() })",
  'beforeEach((ctx) => ctx.skip())',
  'base.extend({ shop: async ({}, use, testInfo) => { testInfo.skip() } })',
  'const maybe = isCi ? test.skip : test',
  "import { test as base } from '@playwright/test'; base.skip()",
  'const admin = test.extend({}); admin.fixme()',
  "import * as v from 'vitest'; v.test.skip('a', () => {})",
  "cases.map((test) => test.name); test.skip('a', () => {})",
])('trips on %s', async (code) => {
  expect(await offences(guard, {}, `\n${code}`)).toEqual([expect.stringContaining(` at ${SPEC}:2`)])
})

test.each([
  "test('test.skip() is banned', () => {}) // test.only('a', () => {})",
  "test('a', { skip: false, timeout: 5, tag: '@skip' }, () => {})",
  "test.describe.configure({ mode: 'serial' }); test.slow(); test.use({ skip: true })",
  "test.each([{ skip: 1, fails: true }])('a', ({ skip, fails }) => list({ skip, fails }))",
  "test.each(servers)('a', (server) => server.fail())",
  "test.for(cursors)('a', (cursor) => cursor.skip(2))",
  "test('a', ({ server }) => server.fail())",
  "test('a', ({ context }) => context.request.get('/api', { skip: 10 }))",
  'const failing = cases.filter((it) => it.fails)',
  'for (const test of cases) if (test.only) run(test)',
  'const it = stream(); it.skip(2)',
  "test('a', () => { expect.fail('no'); assert.fail('no'); query.skip(5); fit('cover') })",
])('allows %s', async (code) => {
  expect(await offences(guard, {}, code)).toEqual([])
})

test('names the modifier', async () => {
  expect(await offences(guard, {}, inTest('test.fixme()'))).toEqual([`test.fixme() at ${SPEC}:2`])
})

test('leaves the product alone', async () => {
  expect(await offences(guard, {}, { 'src/run.ts': 'export const run = () => context.skip()' })).toEqual([])
})

test('allows an old skip to be edited and moved, but not passed to another test', async () => {
  const before = "it.skip('a', () => {})\nit('b', () => {})"
  expect(await offences(guard, before, { 'tests/b.spec.ts': 'test.skip("a", () => { run() })' })).toEqual([])
  expect(await offences(guard, before, "it('a', () => {})\nit.skip('b', () => {})")).toEqual([`it.skip() at ${SPEC}:2`])
})
