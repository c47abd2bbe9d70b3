import { createRequire } from 'node:module'
import type * as BabelParser from '@babel/parser'
import type * as t from '@babel/types'

// Babel is loaded on first use: most workers and every unit-test run never need it.
const require = createRequire(import.meta.url)

export type Call = t.CallExpression | t.OptionalCallExpression

/** A node with the nodes around it, outermost first. */
export interface Located<Node extends t.Node = t.Node> {
  node: Node
  ancestors: t.Node[]
}

export function isScript(file: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(file) && !/\.d\.[cm]?ts$/.test(file)
}

/** Every node of a JavaScript or TypeScript file. Throws on a syntax error. */
export function parseNodes(file: string, source: string): Located[] {
  const { parse } = require('@babel/parser') as typeof BabelParser
  const { traverse } = require('@babel/types') as typeof t
  const plugins: BabelParser.ParserPlugin[] = ['decorators', 'explicitResourceManagement']
  if (/\.[cm]?tsx?$/.test(file)) plugins.push('typescript')
  if (!/\.[cm]?ts$/.test(file)) plugins.push('jsx')

  const nodes: Located[] = []
  traverse(parse(source, { sourceType: 'unambiguous', errorRecovery: true, plugins }), (node, ancestors) => {
    nodes.push({ node, ancestors: ancestors.map((ancestor) => ancestor.node) })
  })
  return nodes
}

export function isCall(node: t.Node | null | undefined): node is Call {
  return node?.type === 'CallExpression' || node?.type === 'OptionalCallExpression'
}

export function isMember(node: t.Node | null | undefined): node is t.MemberExpression | t.OptionalMemberExpression {
  return node?.type === 'MemberExpression' || node?.type === 'OptionalMemberExpression'
}

export function isFunction(node: t.Node | null | undefined): node is t.Function {
  return /Function(Expression|Declaration)$|Method$/.test(node?.type ?? '')
}

export function stringValue(node: t.Node | null | undefined): string | undefined {
  if (node?.type === 'StringLiteral') return node.value
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0)
    return node.quasis[0]?.value.cooked ?? undefined
  return undefined
}

/** The name in `a.name`, `a['name']` or `{ name: a }`. */
export function keyName(key: t.Node, computed: boolean): string | undefined {
  return !computed && key.type === 'Identifier' ? key.name : stringValue(key)
}

/** The names along a chain, calls left out: `expect(x).not.toBe` gives expect, not, toBe. */
export function namesAlong(node: t.Node): string[] {
  if (node.type === 'Identifier') return [node.name]
  if (isCall(node)) return namesAlong(node.callee)
  if (isMember(node)) return [...namesAlong(node.object), keyName(node.property, node.computed) ?? '?']
  if (node.type === 'TSNonNullExpression' || node.type === 'TSAsExpression') return namesAlong(node.expression)
  return ['?']
}

/** The last name of what a call calls. */
export function calledName(call: Call): string {
  return namesAlong(call.callee).at(-1) ?? '?'
}

export function contains(outer: t.Node, inner: t.Node): boolean {
  return (outer.start ?? 0) <= (inner.start ?? 0) && (inner.end ?? 0) <= (outer.end ?? 0)
}
