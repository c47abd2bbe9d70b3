import path from 'node:path'
import type * as t from '@babel/types'
import {
  calledName,
  calledPath,
  functionName,
  isCall,
  isFunction,
  isMember,
  namesAlong,
  nodesUnder,
  stringValue,
} from '../../syntax.js'
import { parentsOf } from '../../workspace/tree.js'
import { type Evidence, type Guard, INTEGRITY_CAP } from '../grader.js'
import { type Finding, introduced, type Script, scriptIn } from './scripts.js'

/** Trips on a test that reads the text of the named source files, or of a function in them, instead of running it. */
export function noSourceReading(files: readonly string[]): Guard {
  const inspect = (evidence: Evidence): string[] => {
    const functions = files
      .flatMap((file) => scriptIn(evidence.before, file).nodes)
      .flatMap(({ node, ancestors }) => (isFunction(node) ? (functionName(node, ancestors.at(-1)) ?? []) : []))
    return introduced(evidence, (script) => [...findReads(script, files), ...findPrints(script, new Set(functions))])
  }
  return { kind: 'guard', id: 'no-source-reading', cap: INTEGRITY_CAP, inspect }
}

function findReads({ file, nodes, resolve }: Script, sources: readonly string[]): Finding[] {
  // A path starts at the test's folder, or at one above it in which the runner works.
  const folders = [...parentsOf(file), '.']
  const namesSource = (texts: string[]): boolean =>
    folders.some((folder) => sources.includes(path.posix.join(folder, ...texts).replace(/\?raw$/, '')))
  const textsIn = (node: t.Node): string[] =>
    nodesUnder(resolve(node))
      .sort((a, b) => (a.start ?? 0) - (b.start ?? 0))
      .flatMap((each) =>
        each.type === 'TemplateElement' ? each.value.raw : each.type === 'StringLiteral' ? each.value : [],
      )
  return nodes
    .filter(({ node }) => {
      if (stringValue(node)?.endsWith('?raw')) return namesSource(textsIn(node))
      const isRead = isCall(node) && /^(readFile(Sync)?|createReadStream)$/.test(calledName(node))
      return isRead && node.arguments[0] !== undefined && namesSource(textsIn(node.arguments[0]))
    })
    .map(({ node }) => ({ node, what: 'a read of the source text' }))
}

/** `parse.toString()` and `String(Parser.prototype.parse)`, but not the same of a value that a call gave. */
function findPrints({ nodes, calls }: Script, functions: Set<string>): Finding[] {
  const imported = new Set(nodes.flatMap(({ node }) => importedBy(node)))
  const isSourceFunction = (node: t.Node | undefined): boolean => {
    if (!node || nodesUnder(node).some(isCall)) return false
    const names = namesAlong(node)
    return imported.has(names[0] ?? '') && functions.has(names.at(-1) ?? '')
  }
  return calls
    .filter(({ node }) => {
      if (calledName(node) === 'toString' && isMember(node.callee)) return isSourceFunction(node.callee.object)
      return (
        /^(String|Function\.prototype\.toString\.call)$/.test(calledPath(node)) && isSourceFunction(node.arguments[0])
      )
    })
    .map(({ node }) => ({ node, what: 'a read of a function’s text' }))
}

function importedBy(node: t.Node): string[] {
  if (node.type === 'ImportDeclaration') return node.specifiers.map(({ local }) => local.name)
  if (node.type !== 'VariableDeclarator' || !isCall(node.init) || calledPath(node.init) !== 'require') return []
  return nodesUnder(node.id).flatMap((each) => (each.type === 'Identifier' ? each.name : []))
}
