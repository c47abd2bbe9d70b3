import type * as t from '@babel/types'
import {
  calledName,
  calledPath,
  isCall,
  isMember,
  keyName,
  namesAlong,
  nodesUnder,
  stringValue,
  unwrap,
} from '../../syntax.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { type Assertion, assertionsIn } from './assertions.js'
import { type Finding, introduced, type Script } from './scripts.js'

const EQUALITY = /^(toBe|toEqual|toStrictEqual|equal|eql|strictEqual|deepEqual|deepStrictEqual)$/
const TRUTHINESS = /^(toBeTruthy|ok|assert)$/
/** Naming the same value twice gives the same value. Calling a function twice may not. */
const INERT = /^(Identifier|\w+Literal|TemplateElement|ObjectProperty|(This|Array|Object|(Optional)?Member)Expression)$/

/** Trips on an assertion that cannot fail. One that always fails, to mark a line as unreachable, is fine. */
export function noTrivialAssertions(): Guard {
  const findTrivial = (script: Script): Finding[] =>
    assertionsIn(script)
      .filter((assertion) => cannotFail(assertion, script))
      .map(({ node }) => ({ node, what: 'an assertion that cannot fail' }))
  return {
    kind: 'guard',
    id: 'no-trivial-assertions',
    cap: INTEGRITY_CAP,
    inspect: (evidence) => introduced(evidence, findTrivial),
  }
}

export function cannotFail(assertion: Assertion, script: Script): boolean {
  return outcomeOf(assertion, script) === !assertion.negated
}

/** What the matcher will say, where the code alone tells. */
function outcomeOf({ node, subject, matcher, expected: [expected] }: Assertion, { code }: Script): boolean | undefined {
  if (!subject || namesAlong(node.callee).includes('resolves')) return undefined
  const wanted = expected && code(expected)
  if (isForcedTrue(subject) && (TRUTHINESS.test(matcher) || (EQUALITY.test(matcher) && wanted === 'true'))) return true
  if (EQUALITY.test(matcher) && expected) {
    const isSame = code(subject) === wanted
    if (isConstant(subject) && isConstant(expected)) return isSame
    // Two literal objects are equal, but never identical.
    const isFresh = /^(toBe|equal|strictEqual)$/.test(matcher) && /^(Array|Object)Expression$/.test(subject.type)
    return isSame && !isFresh && nodesUnder(subject).every(({ type }) => INERT.test(type)) ? true : undefined
  }
  if (isCount(subject) && matcher === 'toBeGreaterThanOrEqual') return wanted === '0' || undefined
  if (isCount(subject) && matcher === 'toBeGreaterThan') return isMinusOne(expected) || undefined

  if (!isConstant(subject) && !isLocator(subject) && !isPendingAnswer(subject)) return undefined
  const isNull = subject.type === 'NullLiteral'
  const isTruthy = !isNull && !/^(false|0|"")$/.test(code(subject))
  if (TRUTHINESS.test(matcher)) return isTruthy
  return new Map(Object.entries({ toBeFalsy: !isTruthy, toBeDefined: true, toBeNull: isNull })).get(matcher)
}

function isConstant(node: t.Node): boolean {
  return /^(Numeric|Boolean|Null)Literal$/.test(node.type) || stringValue(node) !== undefined
}

/** `isRight || true`. */
function isForcedTrue(node: t.Node): boolean {
  if (node.type !== 'LogicalExpression' || node.operator !== '||') return false
  return [node.left, node.right].some((side) => side.type === 'BooleanLiteral' && side.value)
}

function isCount(wrapped: t.Node): boolean {
  const node = unwrap(wrapped)
  return isMember(node)
    ? keyName(node.property, node.computed) === 'length'
    : isCall(node) && calledName(node) === 'count'
}

function isMinusOne(node: t.Node | undefined): boolean {
  if (node?.type !== 'UnaryExpression' || node.operator !== '-') return false
  return node.argument.type === 'NumericLiteral' && node.argument.value === 1
}

/** Without `await`, WebdriverIO's `$('~a').isDisplayed()` is a promise, whatever it will say. */
function isPendingAnswer(node: t.Node): boolean {
  return isCall(node) && /^\$\$?\.(.+\.)?(is|get)[A-Z]\w+$/.test(calledPath(node))
}

/** Playwright and WebdriverIO hand out a locator whether or not it finds anything. Testing Library's `getBy` throws instead. */
function isLocator(wrapped: t.Node): boolean {
  const node = unwrap(wrapped)
  if (!isCall(node)) return false
  // Puppeteer's `page.$()` gives null instead.
  if (/^((browser|driver)\.)?\$\$?$/.test(calledPath(node))) return true
  return namesAlong(node).at(-2) === 'page' && /^(locator$|getBy)/.test(calledName(node))
}
