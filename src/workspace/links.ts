import path from 'node:path'
import { filterTree, type Tree } from './tree.js'

const MAX_HOPS = 40

/** Drops links that lead out of the tree. Followed at grading, one could reach the key. */
export function withoutEscapingLinks(tree: Tree): Tree {
  return filterTree(tree, (file) => tree.get(file)?.type !== 'link' || resolveInTree(tree, file) !== undefined)
}

/** Follows links as the kernel would, and gives undefined for a path that leaves the tree or loops. */
export function resolveInTree(tree: Tree, file: string): string | undefined {
  const remaining = file.split('/')
  const resolved: string[] = []
  let hops = 0
  for (let name = remaining.shift(); name !== undefined; name = remaining.shift()) {
    if (name === '' || name === '.') continue
    if (name === '..') {
      if (resolved.pop() === undefined) return undefined
      continue
    }
    const entry = tree.get([...resolved, name].join('/'))
    if (entry?.type !== 'link') resolved.push(name)
    else if (path.isAbsolute(entry.target) || ++hops > MAX_HOPS) return undefined
    else remaining.unshift(...entry.target.split('/'))
  }
  return resolved.join('/')
}
