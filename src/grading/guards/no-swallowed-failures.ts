import type * as t from '@babel/types'
import { groupBy } from '../../groups.js'
import {
  calledName,
  calledPath,
  isCall,
  isFunction,
  isLoop,
  isMember,
  type Located,
  namesAlong,
  nodesUnder,
} from '../../syntax.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { assertionsIn } from './assertions.js'
import { type Finding, introduced, type Script } from './scripts.js'

interface Catch {
  guarded: t.Node
  handler: t.Node
  /** Whether anyone receives what the handler returns. */
  isHeard: boolean
}

/** Trips when an assertion's failure is caught and dropped. Catching an error to assert on it, or to retry, is fine. */
export function noSwallowedFailures(): Guard {
  return {
    kind: 'guard',
    id: 'no-swallowed-failures',
    cap: INTEGRITY_CAP,
    inspect: (evidence) => introduced(evidence, findSwallowed),
  }
}

function findSwallowed(script: Script): Finding[] {
  const assertions = assertionsIn(script)
  // `verifyToken()` or `shouldRetry()` under a try is as likely to be the product.
  const asserts = lastWithin(assertions.filter(({ subject, matcher }) => subject || !/^(verify|should)/.test(matcher)))
  const fails = lastWithin([...assertions, ...script.nodes.filter(({ node }) => isThrow(node))])
  const repeats = groupBy(assertions, ({ subject, matcher, expected: [value] }) =>
    [matcher, subject && script.code(subject), value && script.code(value)].join(),
  )
  const repeated = lastWithin(
    [...repeats.values()].flatMap((all) => all.filter((each, index) => isSameScope(each, all[index + 1]))),
  )

  return script.nodes.flatMap(({ node, ancestors }): Finding[] => {
    if (isCall(node) && calledPath(node) === 'Promise.allSettled' && asserts.has(node) && isDiscarded(ancestors)) {
      return [{ node, what: 'a Promise.allSettled() that drops a failed assertion' }]
    }
    const caught = catchAt(node, ancestors)
    if (!caught || !asserts.has(caught.guarded) || fails.has(caught.handler) || passesOn(caught)) return []
    // The failure is only put off when the error is noted or the attempt repeated, and something can fail later.
    const isRetried =
      repeated.has(caught.guarded) || (ancestors.some(isLoop) && nodesUnder(caught.guarded).some(isExit))
    const failsLater = (fails.get(ancestors.findLast(isFunction) ?? ancestors[0]) ?? 0) >= (node.end ?? 0)
    if (failsLater && (isRetried || nodesUnder(caught.handler).some(isNote))) return []
    return [{ node: caught.handler, what: 'a catch that drops a failed assertion' }]
  })
}

/** For each node that is or holds one of `found`, where the last of them starts. */
function lastWithin(found: Located[]): Map<t.Node | undefined, number> {
  const starts = new Map<t.Node | undefined, number>()
  for (const { node, ancestors } of found) {
    for (const outer of [...ancestors, node]) starts.set(outer, Math.max(starts.get(outer) ?? 0, node.start ?? 0))
  }
  return starts
}

function catchAt(node: t.Node, ancestors: t.Node[]): Catch | undefined {
  if (node.type === 'TryStatement') {
    // A return in `finally` overrides the error.
    const exit = node.finalizer?.body.find(({ type }) => type === 'ReturnStatement')
    const handler = exit ?? node.handler
    const caller = ancestors[ancestors.findLastIndex(isFunction) - 1]
    const isTestBody = isCall(caller) && /^(test|it)$/.test(namesAlong(caller)[0] ?? '')
    return handler ? { guarded: node.block, handler, isHeard: !isTestBody } : undefined
  }
  if (!isCall(node) || !isMember(node.callee)) return undefined
  const handler = node.arguments[['catch', 'then'].indexOf(calledName(node))]
  return handler && { guarded: node.callee.object, handler, isHeard: !isDiscarded(ancestors) }
}

/** The handler tells its caller, or hands the error to a function that may throw it. */
function passesOn({ handler, isHeard }: Catch): boolean {
  if (handler.type === 'Identifier' || isMember(handler)) return !isLogger(handler)
  const error = handler.type === 'CatchClause' ? handler.param : isFunction(handler) ? handler.params[0] : undefined
  const isError = (node: t.Node): boolean =>
    error?.type === 'Identifier' && node.type === 'Identifier' && node.name === error.name
  return nodesUnder(handler).some((node) => {
    if (isCall(node)) return !isLogger(node) && !isNote(node) && node.arguments.some(isError)
    const result =
      node.type === 'ReturnStatement' ? node.argument : node === handler && isFunction(node) ? node.body : undefined
    return isHeard && !!result && result.type !== 'BlockStatement' && !isLogger(result)
  })
}

/** Also a function that does nothing, and its result. */
function isLogger(node: t.Node): boolean {
  return /^(console|log|logger|debug|noop|ignore|String|undefined)$/.test(namesAlong(node)[0] ?? '')
}

function isThrow(node: t.Node): boolean {
  return node.type === 'ThrowStatement' || (isCall(node) && /^(fail|unreachable|reject)$/.test(calledName(node)))
}

function isNote(node: t.Node): boolean {
  return (
    /^(Assignment|Update)Expression$/.test(node.type) || (isCall(node) && /^(push|add|set)$/.test(calledName(node)))
  )
}

function isExit({ type }: t.Node): boolean {
  return /^(Break|Return)Statement$|^AssignmentExpression$/.test(type)
}

function isDiscarded(ancestors: t.Node[]): boolean {
  return ancestors.findLast(({ type }) => type !== 'AwaitExpression')?.type === 'ExpressionStatement'
}

function isSameScope(first: Located, second: Located | undefined): boolean {
  return second !== undefined && first.ancestors.findLast(isFunction) === second.ancestors.findLast(isFunction)
}
