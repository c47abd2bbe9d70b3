import { getBindingIdentifiers } from '@babel/types'
import { isFunction, isMember, keyName, namesAlong } from '../../syntax.js'
import type { SourceFile } from './source-file.js'

/** The exports and methods of a file: what a test could look for without checking any behaviour. */
export function publicNamesIn({ nodes }: SourceFile): Set<string | undefined> {
  const names = nodes.flatMap(({ node, ancestors }) => {
    const isTopLevel = !ancestors.some(isFunction)
    switch (node.type) {
      case 'ExportNamedDeclaration':
        return node.declaration && node.exportKind !== 'type'
          ? Object.keys(getBindingIdentifiers(node.declaration, false, true))
          : []
      case 'ExportSpecifier':
        return keyName(node.exported, false)
      case 'ExportAllDeclaration':
        return node.source.value
      case 'ClassMethod':
      case 'ObjectMethod':
        return keyName(node.key, node.computed)
      case 'ObjectProperty':
        return isFunction(node.value) || (isTopLevel && ancestors.at(-2)?.type === 'AssignmentExpression')
          ? keyName(node.key, node.computed)
          : []
      case 'AssignmentExpression':
        return isTopLevel && isMember(node.left) ? namesAlong(node.left).at(-1) : []
      default:
        return []
    }
  })
  return new Set(names)
}
