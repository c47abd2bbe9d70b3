import type * as t from '@babel/types'
import { type Call, calledName, isCall, isMember, type Located, namesAlong } from '../../syntax.js'
import type { Script } from './scripts.js'

export interface Assertion extends Located<Call> {
  /** Undefined for a helper such as `cart.expectTotal()`. */
  subject?: t.Node
  matcher: string
  expected: t.Node[]
  negated: boolean
}

const HELPER_NAME = /^(expect|assert|verify|should)[A-Z]/

export function assertionsIn({ nodes }: Script): Assertion[] {
  return nodes.flatMap(({ node, ancestors }): Assertion[] => {
    if (!isCall(node)) return []
    const names = namesAlong(node.callee)
    const common = { node, ancestors, matcher: calledName(node), negated: names.includes('not') }
    const opening = expectCallUnder(node)
    if (opening) return [{ ...common, subject: opening.arguments[0], expected: node.arguments }]
    if (names[0] === 'assert' && !isChained(node)) {
      return [{ ...common, subject: node.arguments[0], expected: node.arguments.slice(1, 2) }]
    }
    const isHelper = HELPER_NAME.test(common.matcher) || common.matcher === 'should'
    return isHelper ? [{ ...common, expected: node.arguments }] : []
  })
}

/** For `expect(a).not.toBe(b)`, the call `expect(a)`. */
function expectCallUnder(call: Call): Call | undefined {
  let inner: t.Node = call.callee
  while (isMember(inner)) inner = inner.object
  if (inner === call.callee || !isCall(inner) || isChained(inner)) return undefined
  return /(^|\.)expect(\.(soft|poll|element))?$/.test(namesAlong(inner.callee).join('.')) ? inner : undefined
}

function isChained(call: Call): boolean {
  return isMember(call.callee) && isCall(call.callee.object)
}
