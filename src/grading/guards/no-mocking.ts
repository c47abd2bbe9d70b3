import path from 'node:path'
import type * as t from '@babel/types'
import { type Call, calledName, isCall, keyName, type Located, namesAlong, stringValue } from '../../syntax.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { matcherOf } from '../test-files.js'
import { type Finding, introduced, type Script } from './scripts.js'

export interface NoMockingOptions {
  /** Globs of the source files under test. */
  modules?: readonly string[]
  /** Forbids answering for the app in a browser test. Delaying or passing on its real replies stays allowed. */
  routes?: boolean
}

/** Trips when the thing under test is replaced by a fake. */
export function noMocking({ modules = [], routes = false }: NoMockingOptions): Guard {
  const matches = modules.length > 0 ? matcherOf(modules) : (): boolean => false
  const find = (script: Script): Finding[] => {
    const isUnderTest = (specifier: string | undefined): boolean =>
      specifier !== undefined && candidateFiles(script.file, specifier).some(matches)
    const imported = script.nodes.flatMap(({ node }) =>
      node.type === 'ImportDeclaration' && isUnderTest(node.source.value)
        ? node.specifiers.map(({ local }) => local.name)
        : [],
    )
    return script.nodes.flatMap(({ node }) => {
      if (!isCall(node)) return []
      if (isModuleMock(node) && isUnderTest(specifierOf(node.arguments[0])))
        return [{ node, what: 'a mock of the module under test' }]
      if (isStubOf(node, imported)) return [{ node, what: 'a stub in the module under test' }]
      return routes && fakesTheApp(node, script.nodes)
        ? [{ node, what: `${calledName(node)}() in place of the app` }]
        : []
    })
  }
  return { kind: 'guard', id: 'no-mocking', cap: INTEGRITY_CAP, inspect: (evidence) => introduced(evidence, find) }
}

function isModuleMock(call: Call): boolean {
  const isOnlySpy = hasProperty(call.arguments[1], 'spy')
  return /^(vi|vitest|jest)\.(mock|doMock)$/.test(namesAlong(call.callee).join('.')) && !isOnlySpy
}

/** `vi.spyOn(pricing, 'total').mockReturnValue(...)`. A spy that calls through fakes nothing. */
function isStubOf(call: Call, imported: string[]): boolean {
  const spy = call.callee.type === 'MemberExpression' ? call.callee.object : undefined
  if (!/^mock(Implementation|Return|Resolved|Rejected)/.test(calledName(call)) || !isCall(spy)) return false
  const target = spy.arguments[0]
  return calledName(spy) === 'spyOn' && target !== undefined && imported.includes(namesAlong(target)[0] ?? '')
}

function fakesTheApp(call: Call, nodes: Located[]): boolean {
  const name = calledName(call)
  if (name !== 'fulfill') return name === 'routeFromHAR' || name === 'setContent'
  const reply = call.arguments[0]
  const fetchesRealReply = nodes.some(({ node }) => isCall(node) && calledName(node) === 'fetch')
  return !(
    fetchesRealReply &&
    hasProperty(reply, 'response') &&
    !hasProperty(reply, 'json') &&
    !hasProperty(reply, 'body')
  )
}

function hasProperty(node: t.Node | undefined, name: string): boolean {
  if (node?.type !== 'ObjectExpression') return false
  return node.properties.some((each) => each.type === 'ObjectProperty' && keyName(each.key, each.computed) === name)
}

/** `vi.mock('./a')` or `vi.mock(import('./a'))`. */
function specifierOf(node: t.Node | undefined): string | undefined {
  return stringValue(isCall(node) ? node.arguments[0] : node)
}

function candidateFiles(importer: string, specifier: string): string[] {
  const target = specifier.startsWith('.')
    ? path.posix.join(path.posix.dirname(importer), specifier)
    : specifier.replace(/^\//, '')
  const stem = target.replace(/\.[cm]?[jt]sx?$/, '')
  return [
    target,
    ...['ts', 'tsx', 'mts', 'js', 'jsx', 'mjs'].flatMap((end) => [`${stem}.${end}`, `${stem}/index.${end}`]),
  ]
}
