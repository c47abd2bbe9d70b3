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
function outcomeOf({ node, subject, matcher, expected: [expected] }: Assertion, script: Script): boolean | undefined {
  const { code } = script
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

  if (!isConstant(subject) && !isLocator(subject) && !isWebdriverHandle(subject, script)) return undefined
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

/**
 * WebdriverIO's `$('~a')` gives an element whether or not it finds one, and without `await`, `$('~a').isDisplayed()`
 * is a promise. Puppeteer's `page.$()` gives null instead, and so may a `$` that the file declares or imports.
 */
function isWebdriverHandle(subject: t.Node, script: Script): boolean {
  const node = unwrap(subject)
  if (!isCall(node)) return false
  const path = calledPath(node)
  const isHandle =
    /^((browser|driver)\.)?\$\$?$/.test(path) || (node === subject && /^\$\$?\.(.+\.)?(is|get)[A-Z]\w+$/.test(path))
  return isHandle && !(path.startsWith('$') && hasOwn(namesAlong(node)[0], script))
}

function hasOwn(name: string | undefined, { nodes }: Script): boolean {
  return nodes.some(({ node }) => {
    if (node.type === 'ImportDeclaration') {
      return !node.source.value.startsWith('@wdio/') && node.specifiers.some(({ local }) => local.name === name)
    }
    const id = node.type === 'VariableDeclarator' || node.type === 'FunctionDeclaration' ? node.id : undefined
    return id?.type === 'Identifier' && id.name === name
  })
}

/** Playwright hands out a locator whether or not it finds anything. Testing Library's `getBy` throws instead. */
function isLocator(wrapped: t.Node): boolean {
  const node = unwrap(wrapped)
  return isCall(node) && namesAlong(node).at(-2) === 'page' && /^(locator$|getBy)/.test(calledName(node))
}
