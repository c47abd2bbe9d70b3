import type * as t from '@babel/types'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { type Assertion, assertionsIn } from './assertions.js'
import { introduced, type Script } from './scripts.js'

const EQUALITY = /^(toBe|toEqual|toStrictEqual|equal|eql|strictEqual|deepEqual|deepStrictEqual)$/
const TRUTHINESS = /^(toBeTruthy|ok|assert)$/

/** Trips on an assertion that cannot fail. One that always fails, to mark a line as unreachable, is fine. */
export function noTrivialAssertions(): Guard {
  const findTrivial = (script: Script) =>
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

function cannotFail({ subject, matcher, expected: [expected], negated }: Assertion, { code }: Script): boolean {
  if (!subject) return false
  const isSame = expected !== undefined && code(subject) === code(expected)
  if (subject.type === 'LogicalExpression' && subject.operator === '||' && code(subject.right) === 'true')
    return !negated
  if (/^[\w$.]+$/.test(code(subject)) && EQUALITY.test(matcher) && isSame) return !negated
  if (/\.(length|size|count\(\))$/.test(code(subject)) && expected && !negated) {
    return ['toBeGreaterThanOrEqual 0', 'toBeGreaterThan -1'].includes(`${matcher} ${code(expected)}`)
  }

  if (!isConstant(subject)) return false
  const isTruthy = !/^(false|null|0|'')$/.test(code(subject))
  if (TRUTHINESS.test(matcher)) return isTruthy !== negated
  if (matcher === 'toBeFalsy') return isTruthy === negated
  if (matcher === 'toBeDefined') return !negated
  return EQUALITY.test(matcher) && expected !== undefined && isConstant(expected) && isSame !== negated
}

function isConstant(node: t.Node): boolean {
  return /^(String|Numeric|Boolean|Null)Literal$/.test(node.type)
}
