import { filterTree, hashEntry, overlay, type Tree, type TreeEntry } from './tree.js'

export type Change = { path: string; kind: 'added' | 'modified'; entry: TreeEntry } | { path: string; kind: 'deleted' }

/** Compares content hashes, so an edit that keeps a file's size and time is seen, and a mere touch is not. */
export function diffTrees(before: Tree, after: Tree): Change[] {
  const paths = [...new Set([...before.keys(), ...after.keys()])].sort()
  return paths.flatMap((path): Change[] => {
    const [old, entry] = [before.get(path), after.get(path)]
    if (!entry) return [{ path, kind: 'deleted' }]
    if (!old) return [{ path, kind: 'added', entry }]
    return hashEntry(old) === hashEntry(entry) ? [] : [{ path, kind: 'modified', entry }]
  })
}

export function applyChanges(before: Tree, changes: Change[]): Tree {
  const changed = new Set(changes.map(({ path }) => path))
  const written = changes.flatMap((change) => (change.kind === 'deleted' ? [] : [[change.path, change.entry] as const]))
  return overlay(
    filterTree(before, (file) => !changed.has(file)),
    new Map(written),
  )
}

/** Undoes whatever happened to the matching files. */
export function revert(work: Tree, original: Tree, matches: (file: string) => boolean): Tree {
  return overlay(
    filterTree(work, (file) => !matches(file)),
    filterTree(original, matches),
  )
}
