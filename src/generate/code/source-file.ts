import type * as t from '@babel/types'
import { functionName, isFunction, isMember, type Located, namesAlong, parseNodes } from '../../syntax.js'
import { type Tree, textOf } from '../../workspace/tree.js'
import { withText } from '../../workspace/variants.js'

/** A script with LF line ends and no BOM, as a variant's patch sees it. */
export interface SourceFile {
  file: string
  text: string
  /** None, if it cannot be parsed. */
  nodes: Located[]
}

export interface NamedFunction {
  name: string
  isAnonymous: boolean
  firstLine: number
  lastLine: number
}

export function plainText(tree: Tree, file: string): string {
  return textOf(tree, file)?.replaceAll('\r\n', '\n') ?? ''
}

export function sourceFile(file: string, text: string): SourceFile {
  try {
    return { file, text, nodes: parseNodes(file, text) }
  } catch {
    return { file, text, nodes: [] }
  }
}

export function sourceIn(tree: Tree, file: string): SourceFile {
  return sourceFile(file, plainText(tree, file))
}

/** Keeps the file's line ends and BOM, so that it does not stand out from the others. */
export function withPlainText(tree: Tree, file: string, text: string): Tree {
  const entry = tree.get(file)
  const old = entry?.type === 'file' ? entry.content.toString() : ''
  const mark = old.startsWith('\uFEFF') ? '\uFEFF' : ''
  return withText(tree, file, mark + (old.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text))
}

export function lineOf(node: t.Node): number {
  return node.loc?.start.line ?? 0
}

/** The innermost function around a node that has a name, or else the outermost. */
export function functionAround({ ancestors }: Located): NamedFunction | undefined {
  const functions = ancestors.flatMap((node, index) =>
    isFunction(node) ? { node, name: nameOf(node, ancestors.slice(0, index)) } : [],
  )
  const { node, name } = functions.findLast((each) => each.name !== undefined) ?? functions[0] ?? {}
  if (!node) return undefined
  return {
    name: name ?? `the function at line ${lineOf(node)}`,
    isAnonymous: name === undefined,
    firstLine: lineOf(node),
    lastLine: node.loc?.end.line ?? 0,
  }
}

function nameOf(node: t.Function, ancestors: t.Node[]): string | undefined {
  const parent = ancestors.at(-1)
  if (parent?.type === 'AssignmentExpression' && isMember(parent.left)) {
    return namesAlong(parent.left)
      .filter((name) => !/^(prototype|\?)$/.test(name))
      .join('.')
  }
  const own = functionName(node, parent) ?? ('id' in node ? node.id?.name : undefined)
  const holder = parent?.type === 'ClassBody' ? ancestors.at(-2) : undefined
  const className = holder?.type === 'ClassDeclaration' ? holder.id?.name : undefined
  return own && className ? `${className}.${own}` : own
}
