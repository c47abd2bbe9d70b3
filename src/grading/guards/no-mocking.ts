import path from 'node:path'
import type * as t from '@babel/types'
import {
  type Call,
  calledName,
  calledPath,
  isCall,
  isMember,
  type Located,
  namesAlong,
  propertyOf,
  stringValue,
} from '../../syntax.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { matcherOf } from '../test-files.js'
import { type Finding, introduced, type Script } from './scripts.js'

export interface NoMockingOptions {
  /** Globs of the source files under test. */
  modules?: readonly string[]
  /** Forbids answering for the app in a browser test. Delaying or passing on its real replies stays allowed. */
  routes?: boolean
}

const REPLY_CONTENT = ['json', 'body', 'path']

/** Trips when the thing under test is replaced by a fake. */
export function noMocking({ modules = [], routes = false }: NoMockingOptions): Guard {
  const matches = modules.length > 0 ? matcherOf(modules) : (): boolean => false
  const find = (script: Script): Finding[] => [
    ...findModuleFakes(script, matches),
    ...(routes ? findAppFakes(script) : []),
  ]
  return { kind: 'guard', id: 'no-mocking', cap: INTEGRITY_CAP, inspect: (evidence) => introduced(evidence, find) }
}

function findModuleFakes(script: Script, matches: (file: string) => boolean): Finding[] {
  // `'./a'` or `import('./a')`.
  const isUnderTest = (node: t.Node | undefined): boolean => {
    const specifier = stringValue(isCall(node) && node.callee.type === 'Import' ? node.arguments[0] : node)
    return specifier !== undefined && candidateFiles(script.file, specifier).some(matches)
  }
  const imported = new Set(
    script.nodes.flatMap(({ node }) =>
      node.type === 'ImportDeclaration' && isUnderTest(node.source)
        ? node.specifiers.map(({ local }) => local.name)
        : [],
    ),
  )
  return script.calls.flatMap(({ node }): Finding[] => {
    const [module, options] = node.arguments
    if (
      /^(vi|vitest|jest)\.(mock|doMock)$/.test(calledPath(node)) &&
      !propertyOf(options, 'spy') &&
      isUnderTest(module)
    ) {
      return [{ node, what: 'a mock of the module under test', identity: module && script.code(module) }]
    }
    const target = stubbedBy(node, script)
    const isStub = target && (imported.has(namesAlong(target)[0] ?? '') || isUnderTest(script.resolve(target)))
    return isStub ? [{ node, what: 'a stub in the module under test' }] : []
  })
}

/** The `pricing` in `vi.spyOn(pricing, 'total').mockReturnValue(5)`. A spy that calls through fakes nothing. */
function stubbedBy(call: Call, { resolve }: Script): t.Node | undefined {
  if (!/^mock(Implementation|Return|Resolved|Rejected)/.test(calledName(call)) || !isMember(call.callee))
    return undefined
  const spy = resolve(call.callee.object)
  return isCall(spy) && /^(spyOn|mocked)$/.test(calledName(spy)) ? spy.arguments[0] : undefined
}

function candidateFiles(importer: string, specifier: string): string[] {
  const local = specifier.replace(/^[@~]\//, 'src/')
  // Any other specifier names a package.
  if (!/^(\.|\/|src(\/|$))/.test(local)) return []
  const target = path.posix.join(local.startsWith('.') ? path.posix.dirname(importer) : '.', local)
  const stem = target.replace(/\.[cm]?[jt]sx?$/, '')
  const endings = ['ts', 'tsx', 'mts', 'js', 'jsx', 'mjs']
  return [target, ...endings.flatMap((end) => [`${stem}.${end}`, path.posix.join(stem, `index.${end}`)])]
}

function findAppFakes(script: Script): Finding[] {
  const fetches = script.calls.some(({ node }) => calledName(node) === 'fetch')
  const edited = new Set(
    script.nodes.flatMap(({ node }) =>
      node.type === 'AssignmentExpression' && isMember(node.left) ? namesAlong(node.left)[0] : [],
    ),
  )
  // The real reply may be taken apart and put together again, but no part may be written out or edited.
  const isMadeUp = (part: t.Node | undefined): boolean => {
    const data = isCall(part) && calledPath(part) === 'JSON.stringify' ? part.arguments[0] : part
    if (!data) return false
    const isEdited = data.type === 'Identifier' && edited.has(data.name)
    return isEdited || /Literal$|^(Object|Array)Expression$/.test(script.resolve(data).type)
  }

  return script.calls
    .filter((call) => {
      if (!isRouteReply(call)) return /(page|frame)\w*\.setContent$|\.routeFromHAR$/i.test(calledPath(call.node))
      const reply = call.node.arguments[0] && script.resolve(call.node.arguments[0])
      return !fetches || [...REPLY_CONTENT, 'status'].some((name) => isMadeUp(propertyOf(reply, name)))
    })
    .map(({ node }) => ({ node, what: `${calledName(node)}() in place of the app` }))
}

/** A shop's own API may have a `fulfill()` too. */
function isRouteReply({ node, ancestors }: Located<Call>): boolean {
  if (calledName(node) !== 'fulfill') return false
  return (
    /route/i.test(calledPath(node)) ||
    REPLY_CONTENT.some((name) => propertyOf(node.arguments[0], name)) ||
    ancestors.some((outer) => isCall(outer) && calledName(outer) === 'route')
  )
}
