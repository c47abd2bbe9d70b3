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

/** Far beyond written code. It bounds the time and the stack that any walk over a tree needs. */
const MAX_DEPTH = 500

export function isScript(file: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(file) && !/\.d\.[cm]?ts$/.test(file)
}

export function nodesOrNone(file: string, source: string): Located[] {
  try {
    return parseNodes(file, source)
  } catch {
    return []
  }
}

/** Every node of a JavaScript or TypeScript file. Throws on a syntax error or absurd nesting. */
export function parseNodes(file: string, source: string): Located[] {
  const { parse } = require('@babel/parser') as typeof BabelParser
  const plugins: BabelParser.ParserPlugin[] = ['decorators', 'decoratorAutoAccessors', 'explicitResourceManagement']
  if (/\.[cm]?tsx?$/.test(file)) plugins.push('typescript')
  if (!/\.[cm]?ts$/.test(file)) plugins.push('jsx')

  const nodes: Located[] = []
  const visit = (node: t.Node, ancestors: t.Node[]): void => {
    if (ancestors.length > MAX_DEPTH) throw new RangeError(`The code is nested more than ${MAX_DEPTH} levels deep`)
    nodes.push({ node, ancestors })
    const children = childrenOf(node)
    const around = children.length > 0 ? [...ancestors, node] : ancestors
    for (const child of children) visit(child, around)
  }
  visit(parse(source, { sourceType: 'unambiguous', errorRecovery: true, attachComment: false, plugins }).program, [])
  return nodes
}

export function childrenOf(node: t.Node): t.Node[] {
  const children: t.Node[] = []
  for (const value of Object.values(node)) {
    if (typeof value !== 'object') continue
    for (const child of Array.isArray(value) ? value : [value]) if (child?.type) children.push(child)
  }
  return children
}

/** A node and all that is inside it. */
export function nodesUnder(node: t.Node): t.Node[] {
  const nodes = [node]
  for (const each of nodes) for (const child of childrenOf(each)) nodes.push(child)
  return nodes
}

export function isCall(node: t.Node | null | undefined): node is Call {
  return node?.type === 'CallExpression' || node?.type === 'OptionalCallExpression'
}

export function isMember(node: t.Node | null | undefined): node is t.MemberExpression | t.OptionalMemberExpression {
  return node?.type === 'MemberExpression' || node?.type === 'OptionalMemberExpression'
}

export function isFunction(node: t.Node | null | undefined): node is t.Function {
  return /Function(Expression|Declaration)$|^(Object|Class|ClassPrivate)Method$/.test(node?.type ?? '')
}

export function isLoop(node: t.Node): node is t.Loop {
  return /^(For(In|Of)?|(Do)?While)Statement$/.test(node.type)
}

/** Looks through `await`, `!`, `as` and `satisfies`. */
export function unwrap(node: t.Node): t.Node {
  if (node.type === 'AwaitExpression') return unwrap(node.argument)
  const isCast =
    node.type === 'TSNonNullExpression' || node.type === 'TSAsExpression' || node.type === 'TSSatisfiesExpression'
  return isCast ? unwrap(node.expression) : node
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

/** The value under `name` in an object literal. */
export function propertyOf(node: t.Node | undefined, name: string): t.Node | undefined {
  const properties = node?.type === 'ObjectExpression' ? node.properties : []
  return properties
    .filter((each) => each.type === 'ObjectProperty')
    .find(({ key, computed }) => keyName(key, computed) === name)?.value
}

/** The name that a function is declared or stored under. */
export function functionName(node: t.Function, parent: t.Node | undefined): string | undefined {
  const owner = /Expression$/.test(node.type) ? parent : node
  if (owner?.type === 'FunctionDeclaration' || owner?.type === 'VariableDeclarator') {
    return owner.id ? keyName(owner.id, false) : undefined
  }
  return owner && 'key' in owner ? keyName(owner.key, false) : undefined
}

/** The names along a chain, calls left out: `expect(x).not.toBe` gives expect, not, toBe. */
export function namesAlong(node: t.Node): string[] {
  const link = unwrap(node)
  if (link.type === 'Identifier') return [link.name]
  if (isCall(link)) return namesAlong(link.callee)
  if (link.type === 'TaggedTemplateExpression') return namesAlong(link.tag)
  if (!isMember(link)) return ['?']
  const names = namesAlong(link.object)
  names.push(keyName(link.property, link.computed) ?? '?')
  return names
}

/** The last name of what a call calls. */
export function calledName(call: Call): string {
  const callee = unwrap(call.callee)
  return (isMember(callee) ? keyName(callee.property, callee.computed) : namesAlong(callee).at(-1)) ?? '?'
}

/** All the names of what a call calls, such as `vi.mock`. */
export function calledPath(call: Call): string {
  return namesAlong(call.callee).join('.')
}

export function contains(outer: t.Node, inner: t.Node): boolean {
  return (outer.start ?? 0) <= (inner.start ?? 0) && (inner.end ?? 0) <= (outer.end ?? 0)
}
