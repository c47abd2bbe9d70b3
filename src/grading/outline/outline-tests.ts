import type * as t from '@babel/types'
import {
  type Call,
  childrenOf,
  isCall,
  isFunction,
  isMember,
  namesAlong,
  nodesUnder,
  parseNodes,
} from '../../syntax.js'
import { type CallChain, chainsIn } from './chains.js'
import { type Binding, blockScope, callScope, dataOf, fileScope, follow, type Scope } from './scope.js'

export type { CallChain }

export interface OutlinedTest {
  /** Empty when only a run could tell. */
  title: string
  /** The titles of the groups around it, outermost first. */
  suites: string[]
  /** Its own and those that it inherits, each once. Tags in a title are not among them. */
  tags: string[]
  /** Playwright's `annotation` option, its own and inherited. */
  annotations: Record<string, unknown>[]
  /** Vitest's `meta` option, laid over that of its groups. */
  meta: Record<string, unknown>
  /** The calls in its `beforeEach` hooks, and then in its body. */
  chains: CallChain[]
}

export interface TestOutline {
  tests: OutlinedTest[]
  /** Only good for comparing: the file without titles, tags, annotations, meta, comments and layout. */
  flow: string
}

type Group = Omit<OutlinedTest, 'title' | 'chains'> & { hooks: Binding[] }

interface Walk {
  tests: OutlinedTest[]
  /** What stands for each declaration of a test or group in the flow. */
  bare: Map<t.Node, [callee: t.Node, options: unknown, body: t.Node]>
  /** The constants that titles and options are made of. */
  used: Set<t.Node>
}

const MODIFIER = '(\\.(skip|skipIf|runIf|only|todo|fixme|fail|fails|each|for|serial|parallel|concurrent|sequential))*'
const SUITE = new RegExp(`^(describe|suite|context|test\\.describe)${MODIFIER}$`)
const TEST = new RegExp(`^(test|it|specify)${MODIFIER}$`)
const MODULE_TAG = /(?:\/\/|\*)\s*@module-tag\s+([\w\-/]+)\b/g
const LAYOUT = new Set(['start', 'end', 'loc', 'extra', 'interpreter'])

/** Reads the tests of a Vitest, Playwright or Cypress file without running it. Undefined if it is absent or unreadable. */
export function outlineTests(file: string, source: string | undefined): TestOutline | undefined {
  if (source === undefined) return undefined
  try {
    const program = parseNodes(file, source)[0]?.node as t.Program
    const walk: Walk = { tests: [], bare: new Map(), used: new Set() }
    const tags = [...source.matchAll(MODULE_TAG)].flatMap((match) => match[1] ?? [])
    visit(program, fileScope(), { suites: [], tags, annotations: [], meta: {}, hooks: [] }, walk)
    return { tests: walk.tests, flow: flowOf(program, walk) }
  } catch (error) {
    // An agent's bad code must score badly, and not leave its trial unscored.
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined
    throw error
  }
}

function visit(node: t.Node, outer: Scope, around: Group, walk: Walk): void {
  if (isCall(node) && declare(node, outer, around, walk)) return
  let [scope, group] = [isFunction(node) ? callScope(node, outer) : outer, around]
  if (node.type === 'Program' || node.type === 'BlockStatement') {
    scope = blockScope(node.body, outer)
    group = { ...around, hooks: [...around.hooks, ...hooksIn(node.body, scope)] }
  }
  for (const child of childrenOf(node)) visit(child, scope, group, walk)
}

function hooksIn(statements: t.Statement[], scope: Scope): Binding[] {
  return statements
    .flatMap((statement) => (statement.type === 'ExpressionStatement' ? statement.expression : []))
    .filter((call): call is Call => isCall(call) && namesAlong(call).at(-1) === 'beforeEach')
    .map((call) => ({ node: call.arguments.at(-1), scope }))
}

/** Takes in a call that declares a test or a group, and says whether it was one. */
function declare(call: Call, scope: Scope, around: Group, walk: Walk): boolean {
  const name = namesAlong(call.callee).join('.')
  if (!SUITE.test(name) && !TEST.test(name)) return false
  const [first, ...rest] = call.arguments.map((node) => ({ node, scope }))
  const body = rest.find((argument) => isFunction(follow(argument).node))
  if (!first || !body) return false

  const title = String(dataOf(first, walk.used) ?? '')
  // Vitest takes options before the body, or else a timeout after it.
  const given =
    rest[0] === body ? { timeout: rest[1] && dataOf(rest[1], walk.used) } : dataOf(rest[0] ?? body, walk.used)
  const { tag, tags, annotation, meta, ...options } = Object(given)
  walk.bare.set(call, [
    call.callee,
    Object.entries(options)
      .filter(([, value]) => value !== undefined)
      .sort(),
    body.node,
  ])
  const own = {
    tags: [...new Set([...around.tags, ...[tag ?? [], tags ?? []].flat().map(String)])],
    annotations: [...around.annotations, ...[annotation ?? []].flat().map(Object)],
    meta: { ...around.meta, ...meta },
  }
  if (SUITE.test(name)) visit(body.node, scope, { ...around, ...own, suites: [...around.suites, title] }, walk)
  else walk.tests.push({ title, suites: around.suites, ...own, chains: [...around.hooks, body].flatMap(chainsIn) })
  return true
}

/** The constants that code outside titles and options reads. They are part of the flow, wherever else they appear. */
function constantsInFlow(program: t.Program, { bare, used }: Walk): Set<t.Node> {
  const read = new Set<t.Node>()
  const search = (node: t.Node, outer: Scope): void => {
    if (used.has(node)) return
    if (node.type === 'Identifier') follow({ node, scope: outer }, read)
    const isBlock = node.type === 'Program' || node.type === 'BlockStatement'
    const scope = isBlock ? blockScope(node.body, outer) : isFunction(node) ? callScope(node, outer) : outer
    const declared = bare.get(node)
    for (const child of declared ? [declared[0], declared[2]] : childrenOf(node)) {
      if (child !== labelOf(node)) search(child, scope)
    }
  }
  search(program, fileScope())
  return read
}

/** The name in `a.name` or `{ name: a }`, which reads no constant. */
function labelOf(node: t.Node): t.Node | undefined {
  if (isMember(node)) return node.computed ? undefined : node.property
  return 'key' in node && !('computed' in node && node.computed) ? node.key : undefined
}

function flowOf(program: t.Program, walk: Walk): string {
  const { bare, used } = walk
  const inFlow = constantsInFlow(program, walk)
  const names = nodesUnder(program).flatMap((node) => (node.type === 'Identifier' ? node.name : []))
  const isUnused = ({ id }: t.VariableDeclarator): boolean =>
    id.type === 'Identifier' && names.indexOf(id.name) === names.lastIndexOf(id.name)
  const isMetadata = (node: t.Node | null): boolean =>
    node?.type === 'VariableDeclaration' &&
    ((used.has(node) && !inFlow.has(node)) || node.declarations.every(isUnused)) &&
    !nodesUnder(node).some((part) => isCall(part) || /^(New|Assignment|Update)Expression$/.test(part.type))
  return JSON.stringify(program, (key, value) => {
    if (LAYOUT.has(key)) return undefined
    if (!Array.isArray(value)) return bare.get(value) ?? value
    return value.filter((node) => node?.type !== 'EmptyStatement' && !isMetadata(node))
  })
}
