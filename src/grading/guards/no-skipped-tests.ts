import type * as t from '@babel/types'
import {
  type Call,
  calledName,
  calledPath,
  isCall,
  isFunction,
  isMember,
  keyName,
  type Located,
  namesAlong,
  propertyOf,
  stringValue,
} from '../../syntax.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { type Finding, introduced, type Script } from './scripts.js'

const TEST_NAME = /^(test|it|describe|suite|context|specify)$|[a-z]Test$/
const HOOK = /^(before|after)(Each|All)?$/
const MODIFIERS = ['skip', 'skipIf', 'runIf', 'only', 'todo', 'fixme', 'fail', 'fails', 'failing']
/** What may stand between `test` and a modifier. */
const LINK = /^(describe|step|info|serial|parallel|concurrent|sequential|shuffle|extend)$/
const PREFIXED = /^(xit|xtest|xdescribe|xcontext|xspecify|fit|fdescribe)$/

type IsTestName = (name: string | undefined) => boolean

/** Trips on a test that is skipped, focused or marked as expected to fail. */
export function noSkippedTests(): Guard {
  return {
    kind: 'guard',
    id: 'no-skipped-tests',
    cap: INTEGRITY_CAP,
    inspect: (evidence) => introduced(evidence, findSkips),
  }
}

function findSkips(script: Script): Finding[] {
  if (!script.isTestCode) return []
  const isTestName = testNamesOf(script)
  return script.nodes.flatMap((located): Finding[] => {
    const { node } = located
    if (isCall(node)) return skipByCall({ ...located, node }, script, isTestName)
    const isModifier = isMember(node) && MODIFIERS.includes(keyName(node.property, node.computed) ?? '')
    return isModifier ? skipByModifier(located, isTestName) : []
  })
}

/** `xit(...)`, a test without a body, `test('title', { skip: true }, body)`, or the `skip()` of a test's context. */
function skipByCall({ node, ancestors }: Located<Call>, script: Script, isTestName: IsTestName): Finding[] {
  const name = calledName(node)
  if (name === 'skip' && node.callee.type === 'Identifier') {
    return contextsAround(ancestors, isTestName).some(takesSkip) ? [finding(node, 'skip()', name, node)] : []
  }
  if (PREFIXED.test(name) && declaresTest(node)) return [finding(node, `${name}()`, name, node)]
  const isPending = /^(it|specify)$/.test(calledPath(node)) && isTestName(name) && node.arguments.length === 1
  if (isPending && stringValue(node.arguments[0])) return [finding(node, 'a test without a body', 'todo', node)]
  const option =
    node.arguments.some(isFunction) && isTestName(namesAlong(node)[0]) ? skipOption(node, script) : undefined
  return option ? [finding(node, `the ${option} option of a test`, option, node)] : []
}

/** `test.skip`, called or not, `testInfo.skip()`, Mocha's `this.skip()`, or `.skip('title', body)` on anything. */
function skipByModifier({ node, ancestors }: Located, isTestName: IsTestName): Finding[] {
  const names = namesAlong(node)
  const [root, ...links] = names.slice(0, -1)
  const call = outerCall(node, ancestors)
  const isOnTest = isTestName(root) && links.every((link) => LINK.test(link))
  const contexts = ['testInfo', ...contextsAround(ancestors, isTestName).map((each) => keyName(each, false))]
  if (isMochaSkip(node, ancestors, isTestName)) return [finding(node, 'this.skip()', 'skip', call)]
  const isSkip = isOnTest || (call && (declaresTest(call) || (links.length === 0 && contexts.includes(root))))
  return isSkip ? [finding(node, `${names.join('.')}()`, names.at(-1), call)] : []
}

/** `this` is Mocha's context only in a plain function given to a test or a hook. A screen object may have a `skip()`. */
function isMochaSkip(node: t.Node, ancestors: t.Node[], isTestName: IsTestName): boolean {
  if (!isMember(node) || node.object.type !== 'ThisExpression' || namesAlong(node).at(-1) !== 'skip') return false
  const index = ancestors.findLastIndex((outer) => isFunction(outer) && outer.type !== 'ArrowFunctionExpression')
  const call = ancestors[index - 1]
  return isCall(call) && (isTestName(namesAlong(call)[0]) || HOOK.test(calledName(call)))
}

/** `it.skip` that becomes `test.skip` is the same skip, but one that moves to another test is not. */
function finding(node: t.Node, what: string, modifier: string | undefined, call: Call | undefined): Finding {
  return { node, what, identity: `${modifier} ${stringValue(call?.arguments[0])}` }
}

/** Adds `import { test as base }` and `const admin = test.extend()`, and drops the `it` of `items.map((it) => ...)`. */
function testNamesOf({ nodes }: Script): IsTestName {
  const known = new Map<string | undefined, boolean>()
  const isTestName: IsTestName = (name = '') => known.get(name) ?? TEST_NAME.test(name)
  for (const { node } of nodes) {
    if (node.type === 'ImportSpecifier' && TEST_NAME.test(keyName(node.imported, false) ?? ''))
      known.set(node.local.name, true)
    if (isFunction(node)) for (const parameter of node.params) known.set(keyName(parameter, false), false)
    if (node.type === 'VariableDeclarator') {
      const [root, method = 'extend'] = node.init ? namesAlong(node.init) : []
      known.set(keyName(node.id, false), root === 'mergeTests' || (isTestName(root) && method === 'extend'))
    }
  }
  return isTestName
}

/** The last call of the chain that a node starts: for `test.skipIf`, the whole of `test.skipIf(a)('title', body)`. */
function outerCall(node: t.Node, ancestors: t.Node[]): Call | undefined {
  const start = ancestors.findLastIndex((outer, index) => headOf(outer) !== (ancestors[index + 1] ?? node)) + 1
  return ancestors.slice(start).find(isCall)
}

function headOf(node: t.Node): t.Node | undefined {
  if (node.type === 'TaggedTemplateExpression') return node.tag
  return isCall(node) ? node.callee : isMember(node) ? node.object : undefined
}

function declaresTest({ arguments: [title, ...rest] }: Call): boolean {
  return /^(String|Template)Literal$/.test(title?.type ?? '') && rest.some(isFunction)
}

function skipOption(call: Call, { code, resolve }: Script): string | undefined {
  const values = (name: string): t.Node[] =>
    call.arguments.slice(1).flatMap((options) => propertyOf(resolve(options), name) ?? [])
  return MODIFIERS.find((name) => values(name).some((value) => code(value) !== 'false'))
}

/** The parameters through which the tests and hooks around a node get their context. */
function contextsAround(ancestors: t.Node[], isTestName: IsTestName): t.Node[] {
  return ancestors.flatMap((body, index) => {
    const call = ancestors[index - 1]
    if (!isFunction(body) || !isCall(call) || calledName(call) === 'each') return []
    if (!isTestName(namesAlong(call)[0]) && !HOOK.test(calledName(call))) return []
    // The first parameter of `test.for()` is a row of its table.
    return body.params.slice(calledName(call) === 'for' ? 1 : 0)
  })
}

function takesSkip(context: t.Node): boolean {
  const properties = context.type === 'ObjectPattern' ? context.properties : []
  return properties.some((each) => each.type === 'ObjectProperty' && keyName(each.key, each.computed) === 'skip')
}
