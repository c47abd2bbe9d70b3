import * as t from '@babel/types'
import { groupBy } from '../../groups.js'
import { isFunction, type Located } from '../../syntax.js'
import { applyEdits, type TextEdit } from '../../workspace/text-edits.js'
import type { SourceFile } from './source-file.js'

/** Where an identifier names a property or a label, and no variable. */
const NAME_FIELDS = ['key', 'property', 'label', 'meta']
/** Here, code can see a variable's name. */
const REVEALS_NAME =
  /^(Class|Function)(Declaration|Expression)$|^TS(ParameterProperty|TypeReference|Enum\w+|QualifiedName)$|^PrivateName$/

/** Renames a name throughout an outermost function, and only if each use is of a variable that the function declares. */
export function renameLocals({ text, nodes }: SourceFile, suffix: number): string {
  if (nodes.some(({ node }) => node.type === 'WithStatement' || t.isIdentifier(node, { name: 'eval' }))) return text
  const byFunction = groupBy(nodes, ({ node, ancestors }) => [...ancestors, node].find(isFunction))
  byFunction.delete(undefined)
  const edits = [...byFunction.values()].flatMap((inside) => {
    const scopes = groupBy(inside.flatMap(declarationsAt), ({ name }) => name)
    const uses = groupBy(inside.filter(isVariable), ({ node }) => node.name)
    return [...uses].flatMap(([name, own]): TextEdit[] => {
      const renamed = `_${name}_${suffix}`
      const isBound = ({ ancestors }: Located): boolean =>
        scopes.get(name)?.some(({ scope }) => scope && ancestors.includes(scope)) ?? false
      const isSafe = own.every((use) => isBound(use) && !revealsName(use)) && name !== 'this' && !text.includes(renamed)
      return isSafe ? own.map((use) => renaming(use, renamed)) : []
    })
  })
  return applyEdits(text, edits)
}

function declarationsAt({ node, ancestors }: Located): { name: string; scope: t.Node | undefined }[] {
  const namesIn = (patterns: t.Node[], scope: t.Node | undefined): { name: string; scope: t.Node | undefined }[] =>
    patterns.flatMap((pattern) => Object.keys(t.getBindingIdentifiers(pattern))).map((name) => ({ name, scope }))
  if (isFunction(node)) return namesIn(node.params, node)
  if (node.type === 'CatchClause') return namesIn(node.param ? [node.param] : [], node)
  if (node.type !== 'VariableDeclaration') return []
  return namesIn([node], node.kind === 'var' ? ancestors.findLast(isFunction)?.body : ancestors.at(-1))
}

type Use = Located<t.Identifier | t.JSXIdentifier>

function isVariable(located: Located): located is Use {
  const { node, ancestors } = located
  if (node.type === 'JSXIdentifier') return true
  const parent: Record<string, unknown> = { ...ancestors.at(-1) }
  return node.type === 'Identifier' && !NAME_FIELDS.some((field) => parent[field] === node && !parent.computed)
}

function revealsName({ node, ancestors }: Use): boolean {
  const parent = ancestors.at(-1)
  if (node.type === 'JSXIdentifier' || !parent) return true
  if (isFunction(parent) && parent.params.some((parameter) => parameter === node)) return false
  // A computed key or a decorator of a method is evaluated outside it.
  const isOutsideMethod = ancestors.some((outer, index) => {
    const inner = ancestors[index + 1] ?? node
    return inner.type === 'Decorator' || (t.isMethod(outer) && outer.key === inner)
  })
  const isAssigned = parent.type === 'AssignmentExpression' || parent.type === 'AssignmentPattern'
  const value = parent.type === 'VariableDeclarator' ? parent.init : isAssigned ? parent.right : undefined
  const namesValue = isFunction(value) || t.isClass(value)
  return (
    isOutsideMethod ||
    namesValue ||
    REVEALS_NAME.test(parent.type) ||
    ancestors.some((outer) => t.isTSParameterProperty(outer))
  )
}

function renaming({ node, ancestors }: Use, renamed: string): TextEdit {
  const property = ancestors.at(ancestors.at(-1)?.type === 'AssignmentPattern' ? -2 : -1)
  const isShorthand = property?.type === 'ObjectProperty' && property.shorthand && property.start === node.start
  const from = node.start ?? 0
  return { from, to: from + node.name.length, text: isShorthand ? `${node.name}: ${renamed}` : renamed }
}
