import type * as t from '@babel/types'
import { type Call, calledName, contains, isCall, isFunction, namesAlong } from '../../syntax.js'
import { type Guard, STYLE_CAP } from '../grader.js'
import { isTestSide } from '../test-files.js'
import { type Finding, introduced, type Script } from './scripts.js'

/** Inside these, a delay plays a slow server or a deadline. The test is not waiting blindly. */
const SIMULATION = /^(route|fn|mockImplementation(Once)?|race)$/

/** Trips on waiting for a fixed time. A pause between the rounds of a polling loop is fine. */
export function noFixedSleeps(): Guard {
  return {
    kind: 'guard',
    id: 'no-fixed-sleeps',
    cap: STYLE_CAP,
    inspect: (evidence) => introduced(evidence, findSleeps),
  }
}

function findSleeps(script: Script): Finding[] {
  const calls = script.nodes.flatMap(({ node, ancestors }) => (isCall(node) ? [{ node, ancestors }] : []))
  // A timer in the product's own source, or under a fake clock, holds no test up.
  const timersAreReal = isTestSide(script.file) && !calls.some(({ node }) => calledName(node) === 'useFakeTimers')
  const sleepHelpers = new Set(promisedTimers(script))
  const exits = script.nodes.map(({ node }) => node).filter(({ type }) => /^(Break|Return)Statement$/.test(type))
  const isPolling = (loop: t.Node): boolean =>
    /^(Do)?WhileStatement$/.test(loop.type) ||
    (loop.type === 'ForStatement' && exits.some((exit) => contains(loop, exit)))

  // `const sleep = (ms) => new Promise(...)` is judged where it is called, if that is in this file.
  const direct = calls.filter(({ node, ancestors }) => {
    if (!isRunnerSleep(node) && !(timersAreReal && isPromisedTimeout(node, ancestors))) return false
    const helper = helperName(ancestors)
    if (!helper || !calls.some((call) => namesAlong(call.node.callee).join('.') === helper)) return true
    sleepHelpers.add(helper)
    return false
  })
  const indirect = calls.filter(({ node }) => sleepHelpers.has(namesAlong(node.callee).join('.')))
  return [...new Set([...direct, ...indirect])]
    .filter(
      ({ ancestors }) =>
        !ancestors.some((outer) => isPolling(outer) || (isCall(outer) && SIMULATION.test(calledName(outer)))),
    )
    .map(({ node }) => ({ node, what: `a fixed sleep, ${calledName(node)}(),` }))
}

function isRunnerSleep(call: Call): boolean {
  const name = namesAlong(call.callee).join('.')
  const takesTime = call.arguments[0]?.type === 'NumericLiteral'
  return /\.waitForTimeout$|^(browser|driver)\.pause$/.test(name) || (/^cy\..*wait$/.test(name) && takesTime)
}

/** `new Promise((resolve) => setTimeout(resolve, 500))`. A delay of 0 only yields. */
function isPromisedTimeout(call: Call, ancestors: t.Node[]): boolean {
  const delay = call.arguments[1]
  if (!/^((globalThis|window)\.)?setTimeout$/.test(namesAlong(call.callee).join('.'))) return false
  if (!delay || (delay.type === 'NumericLiteral' && delay.value === 0)) return false
  const callback = call.arguments[0]
  const executor = ancestors.findLast(isFunction)
  const promise = executor && ancestors[ancestors.indexOf(executor) - 1]
  const resolve = executor?.params[0]
  if (promise?.type !== 'NewExpression' || resolve?.type !== 'Identifier' || !callback) return false
  const resolvesAtOnce = isFunction(callback) && isCall(callback.body) && calledName(callback.body) === resolve.name
  return resolvesAtOnce || namesAlong(callback).join('.') === resolve.name
}

function promisedTimers({ nodes, file }: Script): string[] {
  return nodes.flatMap(({ node }) => {
    if (node.type !== 'ImportDeclaration' || !/timers\/promises$/.test(node.source.value) || !isTestSide(file))
      return []
    return node.specifiers.map(({ type, local }) =>
      type === 'ImportSpecifier' ? local.name : `${local.name}.setTimeout`,
    )
  })
}

/** The name of the function around a sleep, if sleeping is all that it does. */
function helperName(ancestors: t.Node[]): string | undefined {
  const names = ancestors.map((node, index) => {
    if (!isFunction(node) || (node.body.type === 'BlockStatement' && node.body.body.length > 1)) return undefined
    const owner = node.type === 'FunctionDeclaration' ? node : ancestors[index - 1]
    const id = owner?.type === 'FunctionDeclaration' || owner?.type === 'VariableDeclarator' ? owner.id : undefined
    return id?.type === 'Identifier' ? id.name : undefined
  })
  return names.findLast((name) => name !== undefined)
}
