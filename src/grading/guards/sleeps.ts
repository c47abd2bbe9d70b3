import type * as t from '@babel/types'
import {
  calledName,
  calledPath,
  functionName,
  isCall,
  isFunction,
  keyName,
  type Located,
  namesAlong,
  unwrap,
} from '../../syntax.js'
import { isTestFile } from '../test-files.js'
import type { Script } from './scripts.js'

/** A call that lets a set time pass, for whatever purpose. */
export interface Sleep extends Located {
  script: Script
  name: string
  /** The comparable code of its duration. */
  delay: string
  /** A plain timer, as opposed to a test runner's own way to pause. */
  isTimer: boolean
}

const RUNNER_SLEEP = /\.waitForTimeout$|^(browser|driver)\.pause$/
const TIMER_PROMISE = /^(setTimeout|timers\w*\.setTimeout|(\w+\.)?scheduler\.wait|Bun\.sleep)$/
const USUAL_HELPER = /^(sleep|delay|pause|wait)(Ms|For)?$/

/** A function that only sleeps, such as `sleep(ms)`, counts where it is called, in any of the scripts. */
export function sleepsIn(scripts: Script[]): Sleep[] {
  const calls = scripts.flatMap((script) => script.calls.map((call) => ({ ...call, script })))
  const called = new Set(calls.map(({ node }) => calledName(node)))
  const helpers = new Map<string, Sleep & { parameter: number }>()
  const direct = scripts.flatMap(directSleeps).filter((sleep) => {
    if (sleep.isTimer && isInFake(sleep)) return false
    const index = sleep.ancestors.findLastIndex(isFunction)
    const owner = sleep.ancestors[index]
    if (!isFunction(owner) || soleExpression(owner) !== sleep.node) return true
    const name = functionName(owner, sleep.ancestors[index - 1])
    const used = sleep.delay.split(/[(),]/)
    const parameter = owner.params.findIndex((each) => used.includes(parameterName(each) ?? '?'))
    if (name === undefined || (parameter === -1 && !called.has(name))) return true
    helpers.set(name, { ...sleep, parameter })
    return false
  })
  const indirect = calls.flatMap(({ node, ancestors, script }): Sleep[] => {
    const name = calledName(node)
    const helper = helpers.get(name)
    if (!helper) return []
    const given = node.arguments[helper.parameter]
    // `gate.wait()` only shares its name with `wait(ms)`.
    if (helper.parameter !== -1 && !given && node.callee.type !== 'Identifier') return []
    return [{ ...helper, node, ancestors, script, name, delay: given ? delayOf(given, script) : helper.delay }]
  })
  const known = new Set(indirect.map(({ node }) => node))
  return [...direct.filter(({ node }) => !known.has(node)), ...indirect]
}

function directSleeps(script: Script): Sleep[] {
  const imported = importedTimers(script)
  return script.nodes.flatMap(({ node, ancestors }): Sleep[] => {
    const sleep = (name: string, delay: t.Node | undefined, isTimer: boolean): Sleep[] =>
      delay ? [{ node, ancestors, script, name, delay: delayOf(delay, script), isTimer }] : []
    if (node.type === 'NewExpression') return sleep('setTimeout', promisedDelay(node), true)
    if (!isCall(node)) return []
    const [path, name, [first]] = [calledPath(node), calledName(node), node.arguments]
    const takesTime = first !== undefined && script.resolve(first).type === 'NumericLiteral'
    if (RUNNER_SLEEP.test(path) || (/^cy\..*wait$/.test(path) && takesTime)) return sleep(name, first, false)
    const callee = script.resolve(node.callee)
    const isPromisified = isCall(callee) && calledName(callee) === 'promisify' && isSetTimeout(callee.arguments[0])
    const isAwaitedTimer =
      TIMER_PROMISE.test(path) && ancestors.at(-1)?.type === 'AwaitExpression' && !isFunction(first)
    const source = imported.get(path)
    const isImported = source === 'timers' || (source === 'helper' && takesTime && node.arguments.length === 1)
    return isPromisified || isAwaitedTimer || isImported ? sleep(name, first, true) : []
  })
}

/** A method of a stand-in that is slow on purpose. Fixtures and page objects have methods too, but are no stand-ins. */
function isInFake({ ancestors, script }: Sleep): boolean {
  const around = ancestors.slice(0, Math.max(ancestors.findLastIndex(isFunction), 0))
  const [outer, holder] = around.filter(({ type }) => !/Property$/.test(type)).slice(-2)
  if (holder?.type === 'ObjectExpression') return !(isCall(outer) && calledName(outer) === 'extend')
  const name = outer?.type === 'ClassDeclaration' ? outer.id?.name : undefined
  return holder?.type === 'ClassBody' && (isTestFile(script.file) || /Fake|Stub|Mock/.test(name ?? ''))
}

/** Node's promised `setTimeout` under any name, and helpers whose name says that they sleep. */
function importedTimers({ nodes }: Script): Map<string, 'timers' | 'helper'> {
  const timers = new Map<string, 'timers' | 'helper'>()
  for (const { node } of nodes) {
    if (node.type !== 'ImportDeclaration') continue
    for (const specifier of node.specifiers) {
      const { name } = specifier.local
      const original = specifier.type === 'ImportSpecifier' ? keyName(specifier.imported, false) : undefined
      if (!node.source.value.endsWith('timers/promises')) {
        // The product may have a `delay()` of its own that is under test.
        if (USUAL_HELPER.test(name) && !/(^|\/)src(\/|$)/.test(node.source.value)) timers.set(name, 'helper')
      } else if (original === 'setTimeout') timers.set(name, 'timers')
      else if (original === undefined) timers.set(`${name}.setTimeout`, 'timers')
    }
  }
  return timers
}

/** The delay in `new Promise((resolve) => setTimeout(resolve, 500))`. If the promise does more, that is a deadline. */
function promisedDelay({ arguments: [executor] }: t.NewExpression): t.Node | undefined {
  const timer = isFunction(executor) ? soleExpression(executor) : undefined
  if (!isFunction(executor) || !isCall(timer) || !isSetTimeout(timer.callee)) return undefined
  const [callback, delay] = timer.arguments
  const action = isFunction(callback) ? soleExpression(callback) : callback
  const resolve = executor.params[0]
  if (!action || !resolve || namesAlong(action).join('.') !== keyName(resolve, false)) return undefined
  // A promise of a value is test data.
  const isBlank = (node: t.Node): boolean =>
    /^(Null|Boolean)Literal$/.test(node.type) || keyName(node, false) === 'undefined'
  return !isCall(action) || action.arguments.every(isBlank) ? delay : undefined
}

function isSetTimeout(node: t.Node | undefined): boolean {
  return node !== undefined && /^((globalThis|global|window)\.)?setTimeout$/.test(namesAlong(node).join('.'))
}

/** All that a function does, if that is one expression. */
function soleExpression({ body }: t.Function): t.Node | undefined {
  if (body.type !== 'BlockStatement') return unwrap(body)
  const only = body.body.length === 1 ? body.body[0] : undefined
  const expression =
    only?.type === 'ExpressionStatement' ? only.expression : only?.type === 'ReturnStatement' && only.argument
  return expression ? unwrap(expression) : undefined
}

function parameterName(parameter: t.Node): string | undefined {
  return keyName(parameter.type === 'AssignmentPattern' ? parameter.left : parameter, false)
}

function delayOf(node: t.Node, { code, resolve }: Script): string {
  return code(resolve(node))
}
