import { expect, test } from 'vitest'
import { bugFile } from '../../src/generate/code/bug-file.js'
import { copiesOf } from '../../src/generate/code/copies.js'
import { mutantsOf, textWith } from '../../src/generate/code/mutants.js'
import { publicNamesIn } from '../../src/generate/code/public-names.js'
import { textWithSlip } from '../../src/generate/code/slips.js'
import { sourceFile, sourceIn, withPlainText } from '../../src/generate/code/source-file.js'
import { withoutTest } from '../../src/generate/code/without-test.js'
import { dataOf } from '../../src/generate/test-data.js'
import { textOf, writeTree } from '../../src/workspace/tree.js'
import { applyVariant, loadVariants } from '../../src/workspace/variants.js'
import { treeOf } from '../grading/guards/evidence.js'
import { temporaryFolder } from '../support/project.js'

const TWINS = `export function low(a: number, b: number) {
  if (a < b) return '😀' + a
  return b
}
export function high(a: number, b: number) {
  if (a < b) return '😀' + a
  return b
}`

test.each([TWINS, `\uFEFF${TWINS.replaceAll('\n', '\r\n')}`])('each patch gives its mutant (%#)', async (text) => {
  const tree = treeOf({ 'a.ts': text })
  const mutants = await mutantsOf(sourceIn(tree, 'a.ts'))
  expect(mutants.map(({ replacement }) => replacement)).toContain('a <= b')
  for (const mutant of mutants) {
    const key = temporaryFolder()
    await writeTree(`${key}/bugs`, new Map([bugFile(mutant)]))
    expect(textOf(applyVariant(tree, loadVariants(key, 'bugs')[0]), 'a.ts')).toBe(textWith(mutant))
  }
})

test('no mutant changes the words of an error or a log, or could loop for ever', async () => {
  const text = `function f(n) {
    console.warn('careful')
    const message = 'too ' + 'many'
    while (n > 0) { n-- }
    throw new RangeError('bad')
  }`
  const mutants = await mutantsOf(sourceFile('a.js', text))
  expect(mutants.map(({ mutator, owner }) => [mutator, owner.name])).toEqual([['BlockStatement', 'f']])
})

test('a slip keeps the layout, and takes nothing away', async () => {
  const text = 'const f = (a) =>\n  a.trim() !== "" &&\n  !a.ok\n'
  const slips = (await mutantsOf(sourceFile('a.js', text))).flatMap((mutant) => textWithSlip(mutant) ?? [])
  expect(slips).toEqual([text.replace('&&', '||'), text.replace('!==', '==='), text.replace('!a', 'a')])
})

test('an edited file keeps its line ends and BOM', () => {
  const edited = withPlainText(treeOf({ 'a.js': '\uFEFFa\r\n' }), 'a.js', 'b\nc\n')
  expect(edited.get('a.js').content.toString()).toBe('\uFEFFb\r\nc\r\n')
})

test('a test is taken out only when its title is beyond doubt', () => {
  const text = `describe('a', () => {\n  it('x', () => {})\n\n  it('y', () => {})\n})\nit('x', () => {})\nit(name, () => {})\n`
  const tree = treeOf({ 't.js': text })
  expect(textOf(withoutTest(tree, 't.js', 'a > x'), 't.js')).toBe(text.replace(`  it('x', () => {})\n\n`, ''))
  expect(withoutTest(tree, 't.js', 'computed')).toBeUndefined()
})

test('a build is known as a copy under any name, and a caller is not', () => {
  const tree = treeOf({
    'src/cart.ts':
      'export const total = (cart: Cart) => cart.lines.reduce((sum, line) => sum + line.price * line.amount, cart.shipping)',
    'vendor/all.js':
      'exports.total=function(cart){return cart.lines.reduce(function(sum,line){return sum+line.price*line.amount},cart.shipping)}',
    'src/page.ts': 'show(total(cart), cart.lines)',
  })
  expect(copiesOf(tree, 'src/cart.ts', [...tree.keys()])).toEqual(['vendor/all.js'])
})

test('the snapshots and tables of a test go with it, and shared helpers stay', () => {
  const tree = treeOf({
    'test/a.test.js': `import './cases.js'; import './helper'; read('fixtures/a')`,
    'test/b.test.js': `import './helper.js'`,
    'test/cases.js': `import './more.json'`,
    ...{ 'test/more.json': '', 'test/helper.js': '', 'test/fixtures/a/1.txt': '' },
    ...{ 'test/__snapshots__/a.test.js.snap': '', 'test/__snapshots__/b.test.js.snap': '' },
  })
  expect(dataOf(tree, ['test/a.test.js'], ['test/a.test.js', 'test/b.test.js']).sort()).toEqual([
    'test/__snapshots__/a.test.js.snap',
    'test/cases.js',
    'test/fixtures/a/1.txt',
    'test/more.json',
  ])
})

test('data goes with its test from a folder that others use, and from outside the test folders', () => {
  const tree = treeOf({
    'test/a.test.js': `read(join(__dirname, 'fixtures', 'a.json')); import '../fixtures/top.json'; import '../spec/src.js'`,
    'test/b.test.js': `read(join(__dirname, "fixtures", "b.json"))`,
    ...{ 'test/fixtures/a.json': '', 'test/fixtures/b.json': '', 'fixtures/top.json': '', 'spec/src.js': '' },
  })
  expect(dataOf(tree, ['test/a.test.js'], ['test/a.test.js', 'test/b.test.js']).sort()).toEqual([
    'fixtures/top.json',
    'test/fixtures/a.json',
  ])
})

test('public names are exports and methods, in either module system', () => {
  const text = `export const a = 1; function hidden() { const o = { local: 1 } }
    class K { b() {} }; K.prototype.c = function () {}; module.exports = { d }`
  expect([...publicNamesIn(sourceFile('a.js', text))].sort()).toEqual(['a', 'b', 'c', 'd', 'exports'])
})
