import type * as t from '@babel/types'
import { type Call, isCall, isFunction, keyName, namesAlong, stringValue } from '../../syntax.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { type Finding, introduced, type Script } from './scripts.js'

const TEST_NAME = /^(test|it|describe|suite|context|specify)$/
const MODIFIER = /^(skip|skipIf|runIf|only|todo|fixme|fail|fails|failing)$/
const PREFIXED = /^(xit|xtest|xdescribe|fit|fdescribe)$/

/** Trips on a test that is skipped, focused or marked as expected to fail. */
export function noSkippedTests(): Guard {
  return {
    kind: 'guard',
    id: 'no-skipped-tests',
    cap: INTEGRITY_CAP,
    inspect: (evidence) => introduced(evidence, findSkips),
  }
}

function findSkips(script: Script): Finding[] {
  const aliases = testAliases(script)
  const isTestName = (name = ''): boolean => TEST_NAME.test(name) || aliases.has(name)
  const isTestCall = (node: t.Node): node is Call => isCall(node) && isTestName(namesAlong(node.callee)[0])

  return script.nodes.flatMap(({ node, ancestors }): Finding[] => {
    const parent = ancestors.at(-1)
    // In `test.skipIf(a)('title')` only the outer call counts.
    if (!isCall(node) || (isCall(parent) && parent.callee === node)) return []
    const names = namesAlong(node.callee)
    const [root = ''] = names
    const contexts = ancestors.filter(isTestCall).flatMap(contextNames)
    const title = stringValue(node.arguments[0])

    const isModified = isTestName(root) && (names.some((name) => MODIFIER.test(name)) || hasSkipOption(node))
    const isSkippedInside =
      contexts.includes(root) && names.length <= 2 && /^(skip|fixme|fail)$/.test(names.at(-1) ?? '')
    const isPrefixed = PREFIXED.test(root) && title !== undefined
    if (!isModified && !isSkippedInside && !isPrefixed) return []
    const what = hasSkipOption(node) ? `a skip option of ${root}()` : `${names.join('.')}()`
    return [{ node, what, identity: `${what}${title ?? ''}` }]
  })
}

/** `import { test as base }` and `const shopTest = base.extend(...)`. */
function testAliases({ nodes }: Script): Set<string> {
  const aliases = new Set<string>()
  for (const { node } of nodes) {
    if (
      node.type === 'ImportSpecifier' &&
      /^(test|it|describe)$|[a-z]Test$/.test(keyName(node.imported, false) ?? '')
    ) {
      aliases.add(node.local.name)
    }
    if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier' && node.init) {
      const [root = '', method] = namesAlong(node.init)
      if ((TEST_NAME.test(root) || aliases.has(root)) && (method ?? 'extend') === 'extend') aliases.add(node.id.name)
    }
  }
  return aliases
}

/** The names through which a test's body can skip itself: `ctx`, `testInfo` or a destructured `skip`. */
function contextNames(testCall: Call): string[] {
  const parameters = (testCall.arguments as t.Node[]).filter(isFunction).flatMap(({ params }) => params as t.Node[])
  const isTable = namesAlong(testCall.callee).includes('each')
  return parameters.flatMap((parameter) => {
    if (isTable) return []
    if (parameter.type === 'Identifier') return [parameter.name]
    const keys = parameter.type === 'ObjectPattern' ? parameter.properties : []
    return keys.some((key) => key.type === 'ObjectProperty' && keyName(key.key, key.computed) === 'skip')
      ? ['skip']
      : []
  })
}

function hasSkipOption(call: Call): boolean {
  const options = call.arguments[1]
  if (options?.type !== 'ObjectExpression') return false
  return options.properties.some(
    (option) =>
      option.type === 'ObjectProperty' &&
      MODIFIER.test(keyName(option.key, option.computed) ?? '') &&
      !(option.value.type === 'BooleanLiteral' && !option.value.value),
  )
}
