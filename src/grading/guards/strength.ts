import type * as t from '@babel/types'
import {
  calledName,
  calledPath,
  isCall,
  keyName,
  namesAlong,
  nodesUnder,
  propertyOf,
  stringValue,
} from '../../syntax.js'
import type { Assertion } from './assertions.js'
import type { Script } from './scripts.js'

/**
 * How much an assertion pins down, from least to most. An `indirect` one has a loose matcher, but may carry
 * a value in its subject, as `expect(page.getByText('$25.00')).toBeVisible()` does.
 */
export type Strength = 'existence' | 'loose' | 'indirect' | 'value'

const LOOSE_MATCHER = /^(toBe(Truthy|Falsy|TypeOf|OK|(Greater|Less)Than(OrEqual)?)|toHaveBeenCalled|ok|assert)$/
const PRESENCE_MATCHER = /^toBe(Visible|Attached|InViewport|Displayed\w*|Existing|Present)$|^toExist$/
/** In Playwright, in a UiSelector, in XPath or in an iOS predicate. */
const TEXT_LOCATOR = /^(getByText|hasText)$|text(=|\w*\()|@(text|label|value)\b|\b(label|value) *(==|CONTAINS)/

export function strengthOf({ subject, matcher, expected: [first], negated }: Assertion, script: Script): Strength {
  if (!subject) return 'value'
  const expected = first && script.resolve(first)
  if (negated ? /^toBe(Null|Undefined)$/.test(matcher) : matcher === 'toBeDefined') return 'existence'
  if (PRESENCE_MATCHER.test(matcher))
    return negated ? 'value' : mayNameContent(script.resolve(subject)) ? 'indirect' : 'loose'
  // Denying a state names its opposite, while denying a value leaves all the others.
  if (negated && !expected) return /^to(BeEmpty|BeNaN|Throw)/.test(matcher) ? 'loose' : 'value'
  if (negated) return /^to(Contain|HaveText)/.test(matcher) && !isVague(expected, matcher) ? 'indirect' : 'loose'

  if (expected?.type === 'BooleanLiteral' || /^(toBeTruthy|toBeFalsy|ok|assert)$/.test(matcher)) {
    return isQuestion(script.resolve(subject)) ? 'indirect' : 'loose'
  }
  if (isCall(expected) && calledPath(expected) === 'expect.anything') return 'existence'
  const isBareThrow = matcher.startsWith('toThrow') && !matcher.includes('Snapshot') && !expected
  return LOOSE_MATCHER.test(matcher) || isBareThrow || isVague(expected, matcher) ? 'loose' : 'value'
}

/** Whether a locator picks its element by its text. */
export function namesText(locator: t.Node): boolean {
  const textOf = (node: t.Node): string =>
    node.type === 'TemplateElement' ? node.value.raw : (keyName(node, false) ?? '')
  return nodesUnder(locator).some((node) => TEXT_LOCATOR.test(textOf(node)))
}

/** A page object's method that takes an argument may well look for it. */
function mayNameContent(locator: t.Node): boolean {
  const takesContent = (node: t.Node): boolean =>
    isCall(node)
      ? node.arguments.length > 0 && !/^(locator|nth|\$\$?|getBy(TestId|Role))$/.test(calledName(node))
      : keyName(node, false) === 'name'
  return namesText(locator) || nodesUnder(locator).some(takesContent)
}

/** `total === 5` or `names.includes('Mug')`, unlike `total > 0`. */
function isQuestion(subject: t.Node): boolean {
  if (subject.type === 'BinaryExpression') return /^===?$/.test(subject.operator)
  return isCall(subject) && (mayNameContent(subject) || /^is[A-Z]/.test(calledName(subject)))
}

/** An expected value that names only a type or a shape. */
function isVague(expected: t.Node | undefined, matcher: string): boolean {
  if (matcher === 'toBeElementsArrayOfSize' && expected?.type === 'ObjectExpression') return !propertyOf(expected, 'eq')
  if (expected?.type === 'RegExpLiteral') {
    return (
      !/[\p{L}\p{N}]/u.test(expected.pattern.replace(/\\.|\[[^[\]]*\]|\{[\d,]*\}/g, '')) && expected.pattern !== '^$'
    )
  }
  if (expected?.type === 'Identifier') return /^(Error|Object|Array)$/.test(expected.name)
  if (!isCall(expected) || namesAlong(expected)[0] !== 'expect')
    return /^to(Contain|Match)/.test(matcher) && isEmpty(expected)
  return calledName(expected) === 'any' || isEmpty(expected.arguments[0])
}

function isEmpty(node: t.Node | undefined): boolean {
  if (node?.type === 'ArrayExpression') return node.elements.length === 0
  return node?.type === 'ObjectExpression' ? node.properties.length === 0 : stringValue(node) === ''
}
