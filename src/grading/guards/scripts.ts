import type * as t from '@babel/types'
import { groupBy } from '../../groups.js'
import {
  type Call,
  childrenOf,
  contains,
  isCall,
  isScript,
  keyName,
  type Located,
  nodesOrNone,
  stringValue,
  unwrap,
} from '../../syntax.js'
import { type Tree, textOf } from '../../workspace/tree.js'
import type { Evidence } from '../grader.js'
import { isTestSide } from '../test-files.js'

export interface Script {
  file: string
  nodes: Located[]
  calls: Located<Call>[]
  /** Tests, page objects and their helpers. The product's own source may assert, catch and wait as it likes. */
  isTestCode: boolean
  /** A node's code in a form that is only good for comparing: layout, quotes and comments leave no trace. */
  code(node: t.Node): string
  /** What a constant of this file was set to. Any other node is only unwrapped. */
  resolve(node: t.Node): t.Node
}

export interface Finding {
  node: t.Node
  what: string
  /** What makes two findings the same one. Default: `what`, so that editing an old offence makes no new one. */
  identity?: string
}

const TEST_LIBRARY = /^(@playwright\/test|playwright|vitest|@jest\/globals|node:test|@wdio\/globals)(\/|$)/

const parsed = new WeakMap<Tree, Map<string, Script>>()

/** The scripts that the agent touched, as they are in `tree`. */
export function touchedScripts(tree: Tree, { changes }: Evidence): Script[] {
  return changes.flatMap(({ path: file }) => (tree.has(file) && isScript(file) ? scriptIn(tree, file) : []))
}

/** One that is absent or cannot be parsed has no nodes. */
export function scriptIn(tree: Tree, file: string): Script {
  const scripts = parsed.get(tree) ?? new Map<string, Script>()
  const script = scripts.get(file) ?? parseScript(file, textOf(tree, file) ?? '')
  parsed.set(tree, scripts.set(file, script))
  return script
}

/** Reports only what the agent brought in. What was there before, or merely moved, is not its doing. */
export function introduced(evidence: Evidence, find: (script: Script) => Finding[]): string[] {
  const findingsIn = (tree: Tree): { identity: string; line: string }[] =>
    touchedScripts(tree, evidence).flatMap((script) =>
      find(script).map(({ node, what, identity = what }) => ({
        identity,
        line: `${what} at ${placeOf(script, node)}`,
      })),
    )
  return subtract(findingsIn(evidence.after), findingsIn(evidence.before)).map(({ line }) => line)
}

/** Each of `others` cancels one item. */
export function subtract<Item extends { identity: string }>(items: Item[], others: Item[]): Item[] {
  const remaining = groupBy(others, ({ identity }) => identity)
  return items.filter(({ identity }) => remaining.get(identity)?.pop() === undefined)
}

export function placeOf({ file }: Script, node: t.Node): string {
  return `${file}:${node.loc?.start.line}`
}

function parseScript(file: string, source: string): Script {
  // What cannot be parsed cannot run either, so it earns nothing and has nothing to hide.
  const nodes = nodesOrNone(file, source)
  const calls = nodes.filter((each): each is Located<Call> => isCall(each.node))
  const isTestCode =
    isTestSide(file) ||
    file.startsWith('support/') ||
    nodes.some(({ node }) => node.type === 'ImportDeclaration' && TEST_LIBRARY.test(node.source.value))
  return { file, nodes, calls, isTestCode, code, resolve: resolverOf(nodes) }
}

function code(node: t.Node): string {
  const text = stringValue(node)
  if (text !== undefined) return JSON.stringify(text)
  if (node.type === 'Identifier') return node.name
  if (node.type === 'RegExpLiteral') return `/${node.pattern}/${node.flags}`
  if (node.type === 'TemplateElement') return JSON.stringify(node.value.cooked)
  if (node.type === 'ObjectProperty') return `${keyName(node.key, node.computed) ?? code(node.key)}:${code(node.value)}`
  if (/Literal$/.test(node.type) && 'value' in node) return String(node.value)
  const children = childrenOf(node).filter(({ type }) => type !== 'EmptyStatement')
  return `${node.type}${'operator' in node ? node.operator : ''}(${children.map(code).join()})`
}

function resolverOf(nodes: Located[]): Script['resolve'] {
  const constants = nodes.flatMap(({ node, ancestors }) => {
    if (node.type !== 'VariableDeclaration' || node.kind !== 'const') return []
    const scope = ancestors.findLast(({ type }) => type !== 'ExportNamedDeclaration') ?? node
    return node.declarations.map(({ id, init }) => ({ name: keyName(id, false), init, scope }))
  })
  const byName = groupBy(constants, ({ name }) => name)
  return (wrapped) => {
    const node = unwrap(wrapped)
    const candidates = node.type === 'Identifier' ? byName.get(node.name) : undefined
    return unwrap(candidates?.findLast(({ scope }) => contains(scope, node))?.init ?? node)
  }
}
