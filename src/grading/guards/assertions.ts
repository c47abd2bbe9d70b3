import type * as t from '@babel/types'
import { type Call, calledName, calledPath, isCall, isMember, type Located, namesAlong } from '../../syntax.js'
import type { Script } from './scripts.js'

export interface Assertion extends Located<Call> {
  /** Undefined for a helper such as `cart.expectTotal()`. */
  subject?: t.Node
  matcher: string
  expected: t.Node[]
  negated: boolean
}

const EXPECT = /(^|\.)expect(\.(soft|poll|element))?$/
/** Gives an assertion away whatever its `expect` is called, as after `expect.configure()`. */
const MATCHER = /^to(Be|Have|Equal|StrictEqual|Contain|Match|Throw|Pass|Satisfy)([A-Z]|$)/
const HELPER_NAME = /^(expect|assert|verify|should)[A-Z]|^should$/
/** A call in these places is made for its value, so it is no assertion even if it is named like one. */
const USES_VALUE =
  /^(VariableDeclarator|IfStatement|ObjectProperty|(Assignment|Binary|Logical|Unary|Conditional|Call)Expression)$/

export function assertionsIn({ calls, isTestCode }: Script): Assertion[] {
  return calls.flatMap(({ node, ancestors }): Assertion[] => {
    const matcher = calledName(node)
    const opening = openingCall(node)
    const assertion = (subject: t.Node | undefined, expected: t.Node[]): Assertion[] => [
      { node, ancestors, matcher, subject, expected, negated: namesAlong(node.callee).includes('not') },
    ]
    if (opening && (MATCHER.test(matcher) || isExpectCall(opening)))
      return assertion(opening.arguments[0], node.arguments)
    if (!isTestCode) return []
    if (!opening && namesAlong(node.callee)[0] === 'assert')
      return assertion(node.arguments[0], node.arguments.slice(1, 2))
    return HELPER_NAME.test(matcher) && !isUnderTest(ancestors) ? assertion(undefined, node.arguments) : []
  })
}

/** For `expect(a).not.toBe(b)`, the call `expect(a)`. */
function openingCall(call: Call): Call | undefined {
  let inner: t.Node = call.callee
  while (isMember(inner)) inner = inner.object
  return inner !== call.callee && isCall(inner) ? inner : undefined
}

function isExpectCall(call: Call): boolean {
  return !openingCall(call) && EXPECT.test(calledPath(call))
}

/** `const user = verifyToken(a)` and `expect(() => assertValid(a)).toThrow()` call the product. */
function isUnderTest(ancestors: t.Node[]): boolean {
  const parent = ancestors.findLast(({ type }) => type !== 'AwaitExpression')
  const isThrowTest = (outer: t.Node): boolean => isCall(outer) && calledName(outer).startsWith('toThrow')
  return USES_VALUE.test(parent?.type ?? '') || ancestors.some(isThrowTest)
}
