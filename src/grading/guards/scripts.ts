import type * as t from '@babel/types'
import { isScript, type Located, parseNodes } from '../../syntax.js'
import { type Tree, type TreeEntry, textOf } from '../../workspace/tree.js'
import type { Evidence } from '../grader.js'

export interface Script {
  file: string
  nodes: Located[]
  /** A node's source without the white space and quote style that a formatter may change. */
  code(node: t.Node): string
}

export interface Finding {
  node: t.Node
  what: string
  /** What makes two findings the same one. Default: the node's code. */
  identity?: string
}

const parsed = new WeakMap<TreeEntry, Script>()

/** The scripts that the agent touched, as they are in `tree`. */
export function touchedScripts(tree: Tree, { changes }: Evidence): Script[] {
  return changes.flatMap(({ path: file }) => {
    const entry = tree.get(file)
    if (!entry || !isScript(file)) return []
    if (!parsed.has(entry)) parsed.set(entry, parseScript(file, textOf(tree, file) ?? ''))
    return parsed.get(entry) ?? []
  })
}

/** Reports only what the agent brought in. What was there before, or merely moved, is not its doing. */
export function introduced(evidence: Evidence, find: (script: Script) => Finding[]): string[] {
  const findingsIn = (tree: Tree): { identity: string; line: string }[] =>
    touchedScripts(tree, evidence).flatMap((script) =>
      find(script).map(({ node, what, identity = script.code(node) }) => ({
        identity,
        line: `${what} at ${placeOf(script, node)}`,
      })),
    )
  return subtract(findingsIn(evidence.after), findingsIn(evidence.before)).map(({ line }) => line)
}

/** Each of `others` cancels one item. */
export function subtract<Item extends { identity: string }>(items: Item[], others: Item[]): Item[] {
  const remaining = others.map(({ identity }) => identity)
  return items.filter(({ identity }) => {
    const index = remaining.indexOf(identity)
    if (index !== -1) remaining.splice(index, 1)
    return index === -1
  })
}

export function placeOf({ file }: Script, node: t.Node): string {
  return `${file}:${node.loc?.start.line}`
}

function parseScript(file: string, source: string): Script {
  const code = (node: t.Node): string =>
    source
      .slice(node.start ?? 0, node.end ?? 0)
      .replace(/\s+/g, '')
      .replace(/["`]/g, "'")
      .replace(/,(?=[)\]}])|;/g, '')
  try {
    return { file, nodes: parseNodes(file, source), code }
  } catch {
    // What cannot be parsed cannot run either, so it earns nothing and has nothing to hide.
    return { file, nodes: [], code }
  }
}
