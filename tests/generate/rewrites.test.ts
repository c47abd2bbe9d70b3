import fc from 'fast-check'
import { expect, test } from 'vitest'
import { renameLocals } from '../../src/generate/code/rename-locals.js'
import { REWRITES } from '../../src/generate/code/rewrites.js'
import { sourceFile } from '../../src/generate/code/source-file.js'
import { withProbes } from '../../src/generate/coverage.js'

const name = fc.constantFrom('a', 'b', 'c')
const { block } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    name,
    fc.constantFrom('0', '1', '"1"', 'null'),
    fc
      .tuple(tie('value'), fc.constantFrom('===', '!=', '+', '&&'), tie('value'))
      .map((parts) => `(${parts.join(' ')})`),
    fc.tuple(tie('value'), tie('value'), tie('value')).map(([x, y, z]) => `(${x} ? ${y} : ${z})`),
    name.map((n) => `JSON.stringify({ ${n} })`),
    fc.tuple(name, tie('value')).map(([n, x]) => `({ ${n}: ${x} }).${n}`),
    fc.tuple(name, tie('value'), tie('value')).map(([n, x, y]) => `((${n}) => ${x})(${y})`),
    fc.tuple(name, tie('value'), tie('value')).map(([n, x, y]) => `(({ ${n} = ${x} }) => ${y})({})`),
  ),
  statement: fc.oneof(
    { maxDepth: 3 },
    tie('value').map((x) => `out.push(${x});`),
    fc.tuple(name, tie('value')).map(([n, x]) => `${n} = ${x};`),
    fc.tuple(name, tie('value'), tie('block')).map(([n, x, rest]) => `{ let ${n} = ${x}; ${rest} }`),
    fc.tuple(tie('value'), tie('statement')).map(([x, then]) => `if (${x}) ${then}`),
    fc.tuple(tie('value'), tie('statement'), tie('statement')).map(([x, y, z]) => `if (${x}) ${y} else ${z}`),
    fc.tuple(name, tie('block')).map(([n, body]) => `for (const ${n} of [0, 1]) {${body}}`),
  ),
  block: fc.array(tie('statement'), { maxLength: 3 }).map((statements) => statements.join('\n')),
}))

function behaviourOf(text) {
  const out = []
  try {
    out.push(
      new Function('out', `${text.replace('function __reached(id) {', '$& return')}; f(1); return [a, b, c]`)(out),
    )
  } catch (error) {
    out.push(error.name)
  }
  return out
}

test('rewrites and probes keep the behaviour of any program', () => {
  fc.assert(
    fc.property(name, block, (parameter, body) => {
      const source = sourceFile('a.js', `let a = 0, b = 1, c = 2\nfunction f(${parameter}) {${body}}`)
      for (const changed of [...REWRITES.map(({ apply }) => apply(source)), withProbes(source, () => 0)]) {
        expect(behaviourOf(changed)).toEqual(behaviourOf(source.text))
      }
    }),
    { seed: 1, numRuns: 300 },
  )
})

test.each([
  ['function f(a: number): typeof a { return a }', 'function f(_a_1: number): typeof _a_1 { return _a_1 }'],
  [
    'const f = ({ a, b: [c] }) => ({ a, [c]: x.a })',
    'const f = ({ a: _a_1, b: [_c_1] }) => ({ a: _a_1, [_c_1]: x.a })',
  ],
])('renames %s', (text, renamed) => {
  expect(renameLocals(sourceFile('a.ts', text), 1)).toBe(renamed)
})

test.each([
  'class A { constructor(private size: number) { use(size) } }',
  'function f() { const handler = () => 1; return handler.name }',
  'function f(a) { return eval("a") }',
  'function f(Item) { return <Item /> }',
  'const o = { [key](key) { return key } }',
])('leaves a name that code can see: %s', (text) => {
  const source = sourceFile('a.tsx', text)
  expect(source.nodes).not.toEqual([])
  expect(renameLocals(source, 1)).toBe(text)
})
