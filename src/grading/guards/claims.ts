import type * as t from '@babel/types'
import { calledName, isCall, isFunction, isLoop, namesAlong, nodesUnder, stringValue, unwrap } from '../../syntax.js'
import { type Assertion, assertionsIn } from './assertions.js'
import { cannotFail } from './no-trivial-assertions.js'
import { placeOf, type Script } from './scripts.js'
import { namesText, type Strength, strengthOf } from './strength.js'

/** An assertion, reduced to what is needed to find it again after a rewrite. */
export interface Claim {
  identity: string
  place: string
  matcher: string
  strength: Strength
  /** Comparable code. Empty when there is none. */
  subject: string
  expected: string
  /** The strings and patterns in the expected value, or for an indirect claim in the subject. */
  texts: string[]
  /** How many separate assertions its expected value could have been merged from. */
  parts: number
  /** In a helper, a hook or a loop, one assertion can do the work of many. */
  isReused: boolean
  /** It only prepares for what follows, so a repair may drop it. */
  isWait: boolean
  isSize: boolean
}

const DEEP_MATCHER = /^(to(Strict)?Equal|toMatchObject|deep(Strict)?Equal|eql)$/
const STATE_MATCHER =
  /^toBe(Visible|Hidden|Attached|InViewport|Enabled|Editable|Displayed\w*|Existing|Present)$|^toExist$/

/** Leaves out what claims nothing: `toPass()` wrappers, dead code and assertions that cannot fail. */
export function claimsIn(script: Script): Claim[] {
  const dead = new Set(script.nodes.flatMap(({ node }) => deadPartsOf(node)))
  return assertionsIn(script)
    .filter((each) => each.matcher !== 'toPass' && !cannotFail(each, script))
    .filter(({ ancestors }) => !ancestors.some((outer) => dead.has(outer)))
    .map((each) => toClaim(each, script))
}

export function textsIn(node: t.Node): string[] {
  return nodesUnder(node).flatMap((inner) => {
    if (inner.type === 'RegExpLiteral') return inner.pattern.replaceAll('\\', '')
    return inner.type === 'TemplateElement' ? inner.value.raw : inner.type === 'StringLiteral' ? inner.value : []
  })
}

function toClaim(assertion: Assertion, script: Script): Claim {
  const { node, ancestors, matcher } = assertion
  const subject = assertion.subject && script.resolve(assertion.subject)
  const values = assertion.expected.map(script.resolve)
  // A helper has its values anywhere among its arguments. After a matcher's first come mostly options.
  const expected = subject ? values.slice(0, 1) : values
  const strength = strengthOf(assertion, script)
  const isReused = ancestors.some((outer, index) => isLoop(outer) || isHelper(outer, ancestors[index - 1]))
  const isState = strength === 'existence' || (STATE_MATCHER.test(matcher) && !(subject && namesText(subject)))
  const isBusyFlag = stringValue(values[0]) === 'aria-busy'
  return {
    identity: script.code(node),
    place: placeOf(script, node),
    matcher,
    strength: isBusyFlag ? 'loose' : strength,
    subject: subject ? script.code(subject) : '',
    expected: expected.map(script.code).join(),
    texts: (strength === 'indirect' && subject ? [subject, ...expected] : expected).flatMap(textsIn),
    parts: subject ? partsOf(expected[0], matcher) : Number.POSITIVE_INFINITY,
    isReused,
    isWait: (isState || isBusyFlag) && !endsTest(ancestors),
    isSize:
      /^toHave(Length|Count)$|^toBeElementsArrayOfSize$/.test(matcher) ||
      /^(length|count)$/.test(namesAlong(subject ?? node).at(-1) ?? ''),
  }
}

function partsOf(wrapped: t.Node | null | undefined, matcher: string): number {
  if (matcher.includes('Snapshot')) return Number.POSITIVE_INFINITY
  if (!wrapped) return 1
  const node = unwrap(wrapped)
  const sum = (parts: (t.Node | null)[]): number => parts.reduce((total, part) => total + partsOf(part, ''), 0)
  if (node.type === 'ArrayExpression') return sum(node.elements) || 1
  if (node.type === 'ObjectExpression') return sum(node.properties) || 1
  if (node.type === 'ObjectProperty') return partsOf(node.value, '')
  if (node.type === 'TemplateLiteral') return node.expressions.length || 1
  // A computed list or object can hold any number of values.
  const isComputed = DEEP_MATCHER.test(matcher) && !node.type.endsWith('Literal')
  const isList = node.type === 'SpreadElement' || (isCall(node) && /^(map|sort|\w+Containing)$/.test(calledName(node)))
  return isComputed || isList ? Number.POSITIVE_INFINITY : 1
}

/** What follows a bare `return`, or sits under `if (false)`. */
function deadPartsOf(node: t.Node): t.Node[] {
  if (node.type === 'IfStatement')
    return node.test.type === 'BooleanLiteral' && !node.test.value ? [node.consequent] : []
  if (node.type !== 'BlockStatement') return []
  const exit = node.body.findIndex(({ type }) => type === 'ReturnStatement')
  return exit === -1 ? [] : node.body.slice(exit + 1).filter(({ type }) => type !== 'FunctionDeclaration')
}

/** The last line of a test is its point, whatever the matcher. That of a helper is followed by its caller's next. */
function endsTest(ancestors: t.Node[]): boolean {
  const index = ancestors.findLastIndex(isFunction)
  const [parent, owner, body, statement] = ancestors.slice(index - 1)
  if (!owner || isHelper(owner, parent)) return false
  return body?.type !== 'BlockStatement' || body.body.at(-1) === statement
}

/** Any function but the body of a single test, suite or step. */
function isHelper(node: t.Node, parent: t.Node | undefined): boolean {
  if (!isFunction(node)) return false
  const names = isCall(parent) ? namesAlong(parent.callee) : []
  return (
    !/^(test|it|describe|suite|context|specify|expect)$/.test(names[0] ?? '') ||
    names.some((name) => /^(each|for)$|Each$/.test(name))
  )
}
