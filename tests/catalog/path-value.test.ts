import { expect, test } from 'vitest'
import { pathValue } from '../../src/catalog/path-value.js'
import { isCall, parseNodes } from '../../src/syntax.js'

test.for([
  ["evalsFrom('a/b')", 'a/b'],
  ["evalsFrom(new URL('../their fixtures', import.meta.url))", '/p/their fixtures'],
  ["evalsFrom(fileURLToPath(new URL('./x', import.meta.url)))", '/p/evals/x'],
  ["evalsFrom(new URL('x/', import.meta.url).pathname)", '/p/evals/x/'],
  ["evalsFrom(resolve(__dirname, '..', 'x') + '/y')", '/p/x/y'],
  ["const here = dirname(fileURLToPath(import.meta.url)); evalsFrom(path.join(here, 'x'))", '/p/evals/x'],
  ["evalsFrom(process.env.NO_SUCH_VARIABLE ?? 'fallback')", 'fallback'],
  ['evalsFrom(await findIt())', undefined],
  ['const a = b, b = a; evalsFrom(a)', undefined],
])('%s names %s', ([code, expected]) => {
  const file = '/p/evals/all.eval.ts'
  const nodes = parseNodes(file, code)
  const { node } = nodes.find((each) => isCall(each.node) && each.node.callee.name === 'evalsFrom')
  expect(pathValue(node.arguments[0], { file, nodes })).toBe(expected)
})
