import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { onlyMetadataEdits } from '../../src/grading/guards/only-metadata-edits.js'
import { writesDocument } from '../../src/grading/guards/writes-document.js'
import { outlineTests } from '../../src/grading/outline/outline-tests.js'
import { textFile } from '../../src/workspace/tree.js'

const testsOf = (source) => outlineTests('a.test.ts', source).tests
const treeOf = (file, text) => new Map(text === undefined ? [] : [[file, textFile(text)]])

describe('outlineTests', () => {
  test('gives a Vitest test the tags and meta of its file and groups', () => {
    // In two pieces, or Vitest would tag this very file.
    const source = `// @module-${'tag'} unit
      const SLOW = ['slow'] as const
      describe('a', { tags: 'db', meta: { owner: 'x', links: [1] } }, () => {
        it.each([1, 2])('b %i', { tags: [...SLOW, 'db'], meta: { links: [2] } }, () => {})
      })
      test('c', () => {})`
    expect(testsOf(source)).toMatchObject([
      { title: 'b %i', suites: ['a'], tags: ['unit', 'db', 'slow'], meta: { owner: 'x', links: [2] } },
      { title: 'c', suites: [], tags: ['unit'] },
    ])
  })

  test('reads Playwright details, and takes no step, hook or conditional skip for a test', () => {
    const source = `test.describe.serial('a', { tag: '@x', annotation: { type: 'owner' } }, () => {
        test.skip(({ isMobile }) => isMobile, 'desktop only')
        test.beforeEach('sign in', async () => {})
        test('b @y', { annotation: [{ type: 'issue' }] }, async () => { await test.step('c', async () => {}) })
      })`
    expect(testsOf(source)).toMatchObject([
      { title: 'b @y', tags: ['@x'], annotations: [{ type: 'owner' }, { type: 'issue' }] },
    ])
  })

  test('lists chains in order, through hooks, helpers and callbacks', () => {
    const source = `const ids = { row: 'row' }
      function open({ path }, alias = 'list') { cy.visit('/' + path).as(alias) }
      before(() => cy.once())
      it('a', async () => { await cy.get(ids.row, later).then((ids) => { expect(ids.row).to.be.true }) })
      beforeEach(() => open({ path: 'home' }))`
    const { chains } = testsOf(source)[0]
    const spelt = chains.map(({ links }) =>
      links.map(({ name, args }) => name + (JSON.stringify(args) ?? '')).join('.'),
    )
    expect(spelt).toEqual([
      'cy.visit["/home"].as["list"]',
      'open[{"path":"home"}]',
      'cy.get["row",null].then[null]',
      'expect[null].to.be.true',
    ])
    expect(chains.map(({ isAwaited }) => isAwaited)).toEqual([false, false, true, false])
  })

  const doubling = Array.from({ length: 40 }, (_, n) => `const c${n + 1} = [c${n}, c${n}]`).join('\n')
  test.each([
    ['an absent file', undefined],
    ['a syntax error', 'test("a", ('],
    ['constants in a circle', 'const a = b, b = a; test("t", a, () => {})'],
    ['constants that double without end', `${doubling}\ntest('t', { tags: c40 }, () => {})`],
  ])('gives undefined for %s', (_, source) => {
    expect(outlineTests('a.test.ts', source)).toBeUndefined()
  })

  test('reads any title and tags back, and keeps them out of the flow', () => {
    const { flow } = outlineTests('a.test.ts', 'test("t", () => run())')
    const property = fc.property(fc.string(), fc.uniqueArray(fc.string()), (title, tags) => {
      const source = `test(${JSON.stringify(title)}, ${JSON.stringify({ tags })}, () => run())`
      expect(outlineTests('a.test.ts', source)).toMatchObject({ tests: [{ title, tags }], flow })
    })
    fc.assert(property, { seed: 1 })
  })
})

describe('onlyMetadataEdits', () => {
  const original = `const n = 1; test('a', () => { expect(f(n)).toBe('x') }, 50)`
  const offences = (edited) =>
    onlyMetadataEdits().inspect({
      before: treeOf('a.test.ts', original),
      after: treeOf('a.test.ts', edited),
      changes: [{ path: 'a.test.ts' }],
    })

  test('allows metadata, its constants, comments and layout', () => {
    const edited = `const T = ['t']\nconst n = 1 // one\ntest("b", { tags: T, timeout: 50 }, () => {\n expect(f(n)).toBe("x");\n})`
    expect(offences(edited)).toEqual([])
  })

  test.each([
    ['an expected value', original.replace("'x'", "'y'")],
    ['test data', original.replace('= 1', '= 2')],
    ['a modifier', original.replace('test(', 'test.skip(')],
    ['a lost timeout', original.replace(', 50', '')],
    ['a timeout that Vitest would ignore', original.replace("'a',", "'a', { tags: 't' },")],
    ['a new call', `const unused = patch(); ${original}`],
    ['a deleted file', undefined],
  ])('trips on %s', (_, edited) => {
    expect(offences(edited)).toEqual(['a.test.ts differs in more than its metadata'])
  })
})

test('writesDocument trips on an absent or blank file', () => {
  const offences = (text) => writesDocument('PLAN.md').inspect({ after: treeOf('PLAN.md', text) }).length
  expect([undefined, ' \n', '# Plan'].map(offences)).toEqual([1, 1, 0])
})

test('a constant that a body uses stays in the flow when a title uses it too', () => {
  const flow = (code, title) =>
    outlineTests('a.test.ts', `const CODE = '${code}'\ntest(${title}, () => { apply(CODE) })`)?.flow
  expect(flow('SAVE10', `'takes ' + CODE`)).toBe(flow('SAVE10', `'takes a code'`))
  expect(flow('SAVE10', `'takes ' + CODE`)).not.toBe(flow('SAVE20', `'takes ' + CODE`))
})

test('a constant of options may share its name with a fixture, a variable or a field', () => {
  const flow = (start, options) =>
    outlineTests(
      'a.test.ts',
      `${start}
      test('a', ${options} ({ cart }) => { cart.add() })
      test('b', () => { const [cart] = open(); cart.add({ cart: shop.cart }) })`,
    )?.flow
  expect(flow(`const cart = { tag: '@cart' }`, 'cart,')).toBe(flow('', ''))
})
