import type * as t from '@babel/types'
import { PACKAGE_NAME } from '../../paths.js'
import { calledName, isCall, parseNodes, propertyOf, stringValue } from '../../syntax.js'
import { applyEdits, type TextEdit } from '../../workspace/text-edits.js'

/** A config as it was before `qa-bench init`, since no workspace has this package. Undefined if it is so already. */
export function withoutPlugin(file: string, text: string): string | undefined {
  if (!text.includes(`${PACKAGE_NAME}/plugin`)) return undefined
  const edits = parseNodes(file, text).flatMap(({ node, ancestors }): TextEdit[] => {
    if (node.type === 'ImportDeclaration')
      return node.source.value.startsWith(PACKAGE_NAME) ? [removal(node, text)] : []
    if (!isCall(node) || calledName(node) !== 'qaBench') return []
    const project = ancestors.findLast(
      (outer) => stringValue(propertyOf(propertyOf(outer, 'test'), 'name')) === 'evals',
    )
    const isListed = project && ancestors[ancestors.indexOf(project) - 1]?.type === 'ArrayExpression'
    return [removal(isListed ? project : node, text)]
  })
  return applyEdits(text, edits)
}

function removal({ start, end }: t.Node, text: string): TextEdit {
  const comma = /^\s*,/.exec(text.slice(end ?? 0))?.[0] ?? ''
  return { from: start ?? 0, to: (end ?? 0) + comma.length, text: '' }
}
