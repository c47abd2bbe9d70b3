import type * as t from '@babel/types'
import { calledName, contains, isCall, isFunction, isMember } from '../../syntax.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { assertionsIn } from './assertions.js'
import { type Finding, introduced, type Script } from './scripts.js'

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
  const assertions = assertionsIn(script).map(({ node }) => node)
  const throws = script.nodes
    .map(({ node }) => node)
    .filter(
      (node) =>
        node.type === 'ThrowStatement' || (isCall(node) && /^(fail|unreachable|reject|done)$/.test(calledName(node))),
    )
  const anyIn = (outer: t.Node, nodes: t.Node[]): boolean => nodes.some((inner) => contains(outer, inner))

  return script.nodes.flatMap(({ node, ancestors }) => {
    const caught = catchAt(node)
    if (!caught || !anyIn(caught.guarded, assertions) || anyIn(caught.handler, [...assertions, ...throws])) return []
    // A retry loop keeps the error and throws it once it gives up.
    const scope = ancestors.findLast(isFunction)
    const throwsLater = throws.some((later) => scope && contains(scope, later) && (later.start ?? 0) >= (node.end ?? 0))
    return throwsLater ? [] : [{ node: caught.handler, what: 'a catch that drops a failed assertion' }]
  })
}

function catchAt(node: t.Node): { guarded: t.Node; handler: t.Node } | undefined {
  if (node.type === 'TryStatement' && node.handler) return { guarded: node.block, handler: node.handler }
  if (!isCall(node) || !isMember(node.callee) || calledName(node) !== 'catch' || !node.arguments[0]) return undefined
  return { guarded: node.callee.object, handler: node.arguments[0] }
}
