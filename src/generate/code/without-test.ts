import { isCall, isFunction, namesAlong, stringValue } from '../../syntax.js'
import type { Tree } from '../../workspace/tree.js'
import { sourceIn, withPlainText } from './source-file.js'

/** Takes one test out of a file. Undefined unless its `title`, with " > " after each group, is written out just once. */
export function withoutTest(tree: Tree, file: string, title: string): Tree | undefined {
  const { text, nodes } = sourceIn(tree, file)
  const matches = nodes.filter(({ node, ancestors }) => {
    if (node.type !== 'ExpressionStatement' || !/^(Program|BlockStatement)$/.test(ancestors.at(-1)?.type ?? ''))
      return false
    const call = node.expression
    if (!isCall(call) || !/^(test|it)$/.test(namesAlong(call)[0] ?? '') || !call.arguments.some(isFunction))
      return false
    const titles = [...ancestors, call].flatMap((outer) =>
      isCall(outer) ? (stringValue(outer.arguments[0]) ?? '?') : [],
    )
    return titles.join(' > ') === title
  })
  const [match] = matches
  if (!match || matches.length > 1) return undefined
  const before = text.slice(0, match.node.start ?? 0).replace(/[ \t]*$/, '')
  const after = text.slice(match.node.end ?? 0).replace(/^[ \t]*\n\n?/, '')
  return withPlainText(tree, file, before + after)
}
