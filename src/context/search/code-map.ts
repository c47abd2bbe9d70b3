import path from 'node:path'
import type * as t from '@babel/types'
import { calledName, isCall, isScript, keyName, type Located, nodesOrNone, stringValue } from '../../syntax.js'
import type { Texts } from '../project.js'
import { pathsIn } from './words.js'

/** What one file defines, and which others it leads to. */
export interface FileFacts {
  symbols: string[]
  imports: string[]
  /** The files that a document names. */
  mentions: string[]
  /** A document that says that it no longer holds, or never did. */
  isWithdrawn?: boolean
}

const WITHDRAWN = /^\W*status\W+(superseded|rejected|deprecated|withdrawn|obsolete)/im
const ENDINGS = ['', '.ts', '.tsx', '.js', '.jsx', '.mjs', '.cjs', '/index.ts', '/index.js']

export function factsOf(file: string, files: Texts): FileFacts {
  const text = files.get(file) ?? ''
  const beside = (target: string): string => path.posix.join(path.posix.dirname(file), target)
  if (!isScript(file)) {
    const named = isDocument(file) ? pathsIn(text).flatMap((target) => [beside(target), target]) : []
    return {
      symbols: [],
      imports: [],
      isWithdrawn: isDocument(file) && WITHDRAWN.test(text),
      mentions: [...new Set(named)].filter((each) => each !== file && files.has(each)),
    }
  }
  // A file with a syntax error may be just what the task is about, and is still found by its words.
  const nodes = nodesOrNone(file, text)
  const imports = nodes
    .flatMap(({ node }) => importedBy(node) ?? [])
    .filter((target) => target.startsWith('.'))
    .flatMap((target) => {
      const stems = [beside(target), beside(target).replace(/\.[cm]?jsx?$/, '')]
      return stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)).find((each) => files.has(each)) ?? []
    })
  return { symbols: nodes.flatMap((each) => definedBy(each) ?? []), imports: [...new Set(imports)], mentions: [] }
}

export function isDocument(file: string): boolean {
  return /\.mdx?$/i.test(file)
}

function importedBy(node: t.Node): string | undefined {
  if (isCall(node) && (node.callee.type === 'Import' || calledName(node) === 'require'))
    return stringValue(node.arguments[0])
  return 'source' in node && node.type.endsWith('Declaration') ? stringValue(node.source) : undefined
}

function definedBy({ node, ancestors }: Located): string | undefined {
  if (node.type === 'ClassMethod') return keyName(node.key, node.computed)
  const isTopLevel = ancestors.every(({ type }) => type === 'Program' || /^(Export\w+|Variable)Declaration$/.test(type))
  return isTopLevel && 'id' in node && node.id?.type === 'Identifier' ? node.id.name : undefined
}
