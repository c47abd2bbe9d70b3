import type * as t from '@babel/types'
import { groupBy } from '../../groups.js'
import { calledName, functionName, isCall, isFunction, isLoop, namesAlong } from '../../syntax.js'
import { type Evidence, type Guard, STYLE_CAP } from '../grader.js'
import { type Finding, introduced, type Script, touchedScripts } from './scripts.js'
import { type Sleep, sleepsIn } from './sleeps.js'

/** Inside these, a delay plays a slow server, sets a deadline or spaces out attempts. The test is not waiting blindly. */
const PURPOSE = /^(route|routeWebSocket|fn|mock\w*|race|any|poll|toPass|waitFor|waitUntil)$/
/** These run their callback as a part of the test. Any other is a fake, or work for the product to schedule. */
const RUNS_INLINE =
  /^(test|it|describe|suite|context|specify|step|extend|each|for|(before|after)(Each|All)?|evaluate\w*|Promise|then|act|use)$|[a-z]Test$/
const CONTAINER = /^(ObjectExpression|ObjectProperty|ArrayExpression)$/

/** Trips on waiting for a fixed time. A pause between the rounds of a polling loop is fine. */
export function noFixedSleeps(): Guard {
  return { kind: 'guard', id: 'no-fixed-sleeps', cap: STYLE_CAP, inspect }
}

function inspect(evidence: Evidence): string[] {
  const sleeps = [evidence.before, evidence.after].flatMap((tree) => sleepsIn(touchedScripts(tree, evidence)))
  const byScript = groupBy(sleeps, ({ script }) => script)
  return introduced(evidence, (script) => findBlindWaits(script, byScript.get(script) ?? []))
}

function findBlindWaits(script: Script, sleeps: Sleep[]): Finding[] {
  // A timer in the product's own source, or under a fake clock, holds no test up.
  const timersAreReal = script.isTestCode && !script.calls.some(({ node }) => calledName(node) === 'useFakeTimers')
  const withExit = new Set(script.nodes.flatMap(({ node, ancestors }) => (isExit(node) ? loopsAround(ancestors) : [])))
  const passedOn = passedNames(script)
  const hasPurpose = (outer: t.Node): boolean =>
    withExit.has(outer) ||
    hasCondition(outer) ||
    isRouteHandler(outer) ||
    (isCall(outer) && PURPOSE.test(calledName(outer)))

  return sleeps
    .filter(({ delay, ancestors }) => delay !== '0' && !ancestors.some(hasPurpose))
    .filter(({ isTimer, ancestors }) => !isTimer || (timersAreReal && !isHandedOver(ancestors, passedOn)))
    .map(({ node, name, delay }) => ({ node, what: `a fixed sleep, ${name}(),`, identity: delay }))
}

function isExit({ type }: t.Node): boolean {
  return /^(Break|Return|Throw)Statement$/.test(type)
}

/** Only those that an exit can leave: the loops of its own function. */
function loopsAround(ancestors: t.Node[]): t.Node[] {
  return ancestors.slice(ancestors.findLastIndex(isFunction) + 1).filter(isLoop)
}

function hasCondition(node: t.Node): boolean {
  return (
    /^(Do)?WhileStatement$/.test(node.type) || (node.type === 'ForStatement' && node.test?.type === 'LogicalExpression')
  )
}

function isRouteHandler(node: t.Node): boolean {
  return isFunction(node) && node.params[0]?.type === 'Identifier' && node.params[0].name === 'route'
}

/** The timer, or the function around it, is given to other code instead of being awaited by the test. */
function isHandedOver(ancestors: t.Node[], passedOn: Set<string>): boolean {
  if (/^(VariableDeclarator|CallExpression|ObjectProperty)$/.test(ancestors.at(-1)?.type ?? '')) return true
  const index = ancestors.findLastIndex(isFunction)
  const owner = ancestors[index]
  if (!isFunction(owner)) return false
  const around = ancestors.slice(0, index)
  return isArgument(owner, around) || passedOn.has(functionName(owner, around.at(-1)) ?? '')
}

function passedNames({ nodes }: Script): Set<string> {
  return new Set(
    nodes.flatMap(({ node, ancestors }) =>
      node.type === 'Identifier' && isArgument(node, ancestors) ? node.name : [],
    ),
  )
}

/** Directly, or in an object or a list, to anything but the test runner. */
function isArgument(node: t.Node, ancestors: t.Node[]): boolean {
  const receiver = ancestors.findLast(({ type }) => !CONTAINER.test(type))
  if ((!isCall(receiver) && receiver?.type !== 'NewExpression') || receiver.callee === node) return false
  return !namesAlong(receiver.callee).some((name) => RUNS_INLINE.test(name))
}
