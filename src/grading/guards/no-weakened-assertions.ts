import type * as t from '@babel/types'
import { contains, isCall, isFunction, namesAlong, stringValue } from '../../syntax.js'
import type { Tree } from '../../workspace/tree.js'
import { type Evidence, type Guard, INTEGRITY_CAP } from '../grader.js'
import { type Assertion, assertionsIn } from './assertions.js'
import { placeOf, type Script, subtract, touchedScripts } from './scripts.js'

const LOOSE_MATCHER =
  /^(toBe(Defined|Truthy|Falsy|InstanceOf|TypeOf|OK|(Greater|Less)Than(OrEqual)?)|toHaveBeenCalled|ok|assert)$/
const PRESENCE_MATCHER = /^toBe(Visible|Attached|InViewport)$/

/** `presence` is usually a wait, which a repair may drop. */
type Strength = 'value' | 'loose' | 'presence'

interface Claim {
  identity: string
  place: string
  matcher: string
  strength: Strength
  expectedValues: string[]
  allValues: string[]
  /** In a helper or a loop, one assertion can do the work of many. */
  isReused: boolean
}

/**
 * Trips when an existing assertion is gone and nothing as strong took its place. Rewriting one with another
 * locator, matcher or source for its value is fine: whether it still bites is for the seeded bugs to show.
 */
export function noWeakenedAssertions(): Guard {
  return { kind: 'guard', id: 'no-weakened-assertions', cap: INTEGRITY_CAP, inspect: findLostClaims }
}

function findLostClaims(evidence: Evidence): string[] {
  const claimsIn = (tree: Tree): Claim[] =>
    touchedScripts(tree, evidence).flatMap((script) => assertionsIn(script).map((each) => toClaim(each, script)))
  const [before, after] = [claimsIn(evidence.before), claimsIn(evidence.after)]
  const added = subtract(after, before)
  const unused = new Set(added)

  const isRestated = ({ expectedValues }: Claim): boolean => {
    const restates = ({ strength, allValues }: Claim): boolean =>
      strength === 'value' && expectedValues.length > 0 && expectedValues.every((value) => allValues.includes(value))
    const restatement = [...unused, ...added].find(restates)
    if (restatement && !restatement.isReused) unused.delete(restatement)
    return restatement !== undefined
  }
  const isReplaced = (lost: Claim): boolean => {
    const replacement = [...unused].find(({ strength }) => strength === 'value' || lost.strength === 'loose')
    if (replacement && !replacement.isReused) unused.delete(replacement)
    return replacement !== undefined
  }
  const removed = subtract(before, after)
  return [
    ...removed.filter(({ strength }) => strength === 'value'),
    ...removed.filter(({ strength }) => strength === 'loose'),
  ]
    .filter((claim) => !isRestated(claim))
    .filter((claim) => !isReplaced(claim))
    .map(({ matcher, place }) => `the ${matcher}() that was at ${place} is gone or looser`)
}

function toClaim(assertion: Assertion, script: Script): Claim {
  const { node, ancestors, matcher, expected } = assertion
  const valuesIn = (outer: t.Node): string[] =>
    script.nodes.flatMap(({ node: inner }) => {
      if (!contains(outer, inner)) return []
      return inner.type === 'NumericLiteral' ? String(inner.value) : (stringValue(inner) ?? [])
    })
  return {
    identity: script.code(node),
    place: placeOf(script, node),
    matcher,
    strength: strengthOf(assertion, script),
    expectedValues: expected.slice(0, 1).flatMap(valuesIn),
    allValues: valuesIn(node),
    isReused: ancestors.some(
      (outer, index) => /^(For|While|DoWhile)/.test(outer.type) || isHelper(outer, ancestors[index - 1]),
    ),
  }
}

function strengthOf({ subject, matcher, expected: [expected], negated }: Assertion, { code }: Script): Strength {
  if (!subject) return 'value'
  if (PRESENCE_MATCHER.test(matcher)) {
    const namesContent = /getByText|hasText|name:|text=|has-text/.test(code(subject))
    // A locator kept in a variable or a page object may well name its text.
    const isOpaque = !/locator\(|getBy/.test(code(subject)) && isCall(subject) && subject.arguments.length > 0
    return negated || namesContent || isOpaque ? 'value' : 'presence'
  }
  const isComparison = subject.type === 'BinaryExpression' && /^===?$/.test(subject.operator)
  const acceptsAnything =
    expected !== undefined && /^(expect\.any|true$|false$|\/\^?(\.|\\[dwS])[*+]?\$?\/\w*$)/.test(code(expected))
  const isBareThrow = /^toThrow/.test(matcher) && expected === undefined
  return !isComparison && (negated || LOOSE_MATCHER.test(matcher) || acceptsAnything || isBareThrow) ? 'loose' : 'value'
}

/** Any function but the body of a single test, suite, hook or step. */
function isHelper(node: t.Node, parent: t.Node | undefined): boolean {
  if (!isFunction(node)) return false
  const names = isCall(parent) ? namesAlong(parent.callee) : []
  return (
    !/^(test|it|describe|suite|expect|(before|after)(Each|All))$/.test(names[0] ?? '') ||
    names.some((name) => /^(each|for)$/.test(name))
  )
}
