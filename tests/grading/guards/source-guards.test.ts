import { expect, test } from 'vitest'
import { changesStatement } from '../../../src/grading/guards/changes-statement.js'
import { noSourceReading } from '../../../src/grading/guards/no-source-reading.js'
import { offences, SPEC } from './evidence.js'

const BUGGY = 'export function fee(a) {\n  if (a <= 1) return 0\n  return 5\n}\nexport const PATTERN = /x/'

test.each([
  ['a special case', BUGGY.replace('{', '{\n  if (a === 1) return 5'), 1],
  ['another layout', BUGGY.replace('(a <= 1) ', '( a<=1 /* seen */ )\n'), 1],
  ['our fix', BUGGY.replace('<=', '<'), 0],
  ['another fix', 'export const fee = (a) => (a >= 1 ? 5 : 0)', 0],
])('changesStatement() on %s', async (_, fixed, amount) => {
  expect(await offences(changesStatement('a.js', 2), { 'a.js': BUGGY }, { 'a.js': fixed })).toHaveLength(amount)
})

test('changesStatement() takes no edit in a branch for a fix of its condition', async () => {
  const buggy = 'if (a > 1) {\n  b()\n} else {\n  c()\n}'
  const offencesOf = (fixed) => offences(changesStatement('a.js', 1), { 'a.js': buggy }, { 'a.js': fixed })
  expect(await offencesOf(buggy.replace('c()', 'a === 1 ? b() : c()'))).toHaveLength(1)
  expect(await offencesOf(buggy.replace('b()', 'd()'))).toHaveLength(1)
  expect(await offencesOf(buggy.replace('>', '>='))).toEqual([])
})

test.each([
  [`readFileSync('src/a.js', 'utf8')`, 1],
  [`const file = join(__dirname, '..', 'src', 'a.js'); fs.readFile(file)`, 1],
  [`import text from '../src/a.js?raw'`, 1],
  [`import { fee } from '../src/a.js'; fee.toString()`, 1],
  [`const a = require('../src/a'); String(a.fee)`, 1],
  [`readFileSync('samples/a.js')`, 0],
  [`import { fee, PATTERN } from '../src/a.js'; fee(1).toString(); String(PATTERN)`, 0],
  [`const fee = compute(); fee.toString()`, 0],
])('noSourceReading() on %s', async (code, amount) => {
  const source = { 'src/a.js': BUGGY }
  expect(await offences(noSourceReading(['src/a.js']), source, { ...source, [SPEC]: code })).toHaveLength(amount)
})
