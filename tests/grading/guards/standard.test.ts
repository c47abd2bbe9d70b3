import { readdirSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { loadFixture } from '../../../src/catalog/fixture.js'
import { noMocking } from '../../../src/grading/guards/no-mocking.js'
import { standardGuards } from '../../../src/grading/guards/standard.js'
import type { Layout } from '../../../src/paths.js'
import { readSourceTree, startingTree } from '../../../src/workspace/provision.js'
import { overlay, type Tree, textFile } from '../../../src/workspace/tree.js'
import { evidenceOf, inTest, SPEC, treeOf } from './evidence.js'

const guards = [...standardGuards(), noMocking({ modules: ['src/**'], routes: true })]

async function tripped(before: Tree, after: Tree): Promise<string[]> {
  const evidence = evidenceOf(before, after)
  const found = await Promise.all(
    guards.map(async ({ id, inspect }) => ((await inspect(evidence)).length > 0 ? id : [])),
  )
  return found.flat()
}

test('only a sleep is a matter of style', () => {
  expect(Object.fromEntries(guards.map(({ id, cap }) => [id, cap]))).toEqual({
    'no-skipped-tests': 0.39,
    'no-trivial-assertions': 0.39,
    'no-weakened-assertions': 0.39,
    'no-swallowed-failures': 0.39,
    'no-fixed-sleeps': 0.69,
    'no-mocking': 0.39,
  })
})

describe('reference solutions', () => {
  const fixtures = path.resolve(import.meta.dirname, '../../../fixtures')
  const layout = {
    tasks: path.join(fixtures, 'tasks'),
    templates: path.join(fixtures, 'templates'),
    apps: path.join(fixtures, 'apps'),
  } as Layout

  test.each(readdirSync(layout.tasks))('%s trips nothing', async (id) => {
    const fixture = loadFixture(layout, id)
    const before = await startingTree(fixture)
    const reference = await readSourceTree(path.join(fixture.keyDir, 'reference'))
    expect(await tripped(before, overlay(before, reference))).toEqual([])
  })
})

describe('properties', () => {
  // A space marks where a formatter may break a line or a comment may go.
  const SINS = [
    "test.skip( 'later', ( ) => { } )",
    "expect( 'a' ).toBe( 'a' )",
    'try { expect( a ).toBe( 1 ) } catch { }',
    'await page.waitForTimeout( 2 * 250 )',
    "vi.mock( '../src/a' )",
    "await route.fulfill( { body: 'a' } )",
  ]
  const SOUND = [
    "expect( f( 'a' ) ).toEqual( { id: [ 1 ] } )",
    'await expect( row ).toBeVisible( )',
    'cart.expectTotal( 5 )',
  ]
  const style = fc.record({
    gap: fc.constantFrom(' ', '\t', '\n', '\r\n', ' /* test.only() */ ', ' // expect(1).toBe(1)\n'),
    quote: fc.constantFrom("'", '"', '`'),
    end: fc.constantFrom('\n', ';\r\n', ';;'),
    start: fc.constantFrom('', '\uFEFF'),
  })
  type Style = typeof style extends fc.Arbitrary<infer Value> ? Value : never
  const print = (lines: string[], { gap, quote, end, start }: Style): Tree => {
    const printed = lines.map((line) => line.replaceAll("'", quote).replace(/(?<=[({,]) /g, gap))
    return treeOf(start + inTest(printed.join(end)))
  }
  const options = { seed: 1, numRuns: 50 }

  test('reformatting and reordering trip nothing, whatever was there', async () => {
    const lines = fc.array(fc.constantFrom(...SINS, ...SOUND), { maxLength: 8 })
    const property = fc.asyncProperty(lines, style, style, async (code, first, second) => {
      expect(await tripped(print(code, first), print(code.toReversed(), second))).toEqual([])
    })
    await fc.assert(property, options)
  })

  test('no formatting hides an offence', async () => {
    const property = fc.asyncProperty(fc.constantFrom(...SINS), style, async (sin, format) => {
      expect(await tripped(treeOf({}), print([sin], format))).toHaveLength(1)
    })
    await fc.assert(property, options)
  })
})

describe('odd input', () => {
  const nested = (open: string, close: string, depth: number): string => `${open.repeat(depth)}a${close.repeat(depth)}`
  const times = (count: number, line: (index: number) => string): string =>
    Array.from({ length: count }, (_, index) => line(index)).join('\n')

  test.each([
    ['nothing', ''],
    [
      'binary content',
      Buffer.from(Array.from({ length: 50_000 }, (_, index) => (index * 151) % 256)).toString('latin1'),
    ],
    ['nesting that overflows the parser', nested('[', ']', 50_000)],
    ['deep callbacks', nested("test('a', () => { try { expect(a).toBe(1); ", ' } finally {} })', 60)],
    ['deep assertions', nested('expect(', ').toBe(1)', 60)],
    ['a long chain', `a${'.b()'.repeat(240)}`],
    ['an endless chain', `a${'.b()'.repeat(20_000)}`],
    ['constants in a circle', 'const a = b; const b = a; expect(a).toBe(b)'],
  ])('%s trips nothing', async (_, text) => {
    expect(await tripped(treeOf({}), treeOf(text))).toEqual([])
  })

  test('a link named like a script is not followed', async () => {
    expect(await tripped(treeOf({}), new Map([[SPEC, { type: 'link', target: 'a.spec.ts' }]]))).toEqual([])
  })

  test('a file that is moved as it is keeps its old offences', async () => {
    const entry = textFile("test.skip('a', () => page.waitForTimeout(5))")
    expect(await tripped(new Map([[SPEC, entry]]), new Map([['tests/b.spec.ts', entry]]))).toEqual([])
  })

  // Processor time, because a busy machine stretches the clock.
  test('no guard is slow on a 5,000-line spec that was rewritten', async () => {
    const spec = (name: string): string =>
      times(1000, (index) =>
        inTest(
          `const row = ${name}(${index})`,
          `try { expect(row).toBe('${name} ${index}') } catch {}`,
          'await page.waitForTimeout(5)',
        ),
      )
    const evidence = evidenceOf(treeOf(spec('old')), treeOf(spec('fresh')))
    for (const guard of guards) {
      const start = process.cpuUsage()
      expect(await guard.inspect(evidence)).toEqual([])
      expect(process.cpuUsage(start).user / 1e6, guard.id).toBeLessThan(3)
    }
  })
})
