import path from 'node:path'
import { isInside } from '../paths.js'
import { filterTree, type Tree } from './tree.js'

const MAX_HOPS = 40

/** Drops links that lead out of the tree. Followed at grading, one could reach the key. */
export function withoutEscapingLinks(tree: Tree): Tree {
  return filterTree(tree, (file) => tree.get(file)?.type !== 'link' || resolveInTree(tree, file) !== undefined)
}

/** A link by absolute path into the workspace would dangle wherever the work is graded. */
export function withRelativeLinks(tree: Tree, root: string): Tree {
  const entries = [...tree].map(([file, entry]) => {
    if (entry.type !== 'link' || !path.isAbsolute(entry.target) || !isInside(entry.target, root))
      return [file, entry] as const
    return [
      file,
      { ...entry, target: path.relative(path.dirname(path.join(root, file)), entry.target) || '.' },
    ] as const
  })
  return new Map(entries)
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
