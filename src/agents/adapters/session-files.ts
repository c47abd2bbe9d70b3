import { lstat, opendir } from 'node:fs/promises'
import path from 'node:path'

const DEEPEST = 6
const MOST_ENTRIES = 10_000

/** The regular files under a folder of an agent's HOME. The agent could write there, so no link is followed. */
export async function filesUnder(home: string, folder: string): Promise<string[]> {
  let root = home
  for (const name of folder.split('/')) {
    root = path.join(root, name)
    if (!(await lstat(root).catch(() => {}))?.isDirectory()) return []
  }

  const files: string[] = []
  const folders = [{ dir: root, depth: 1 }]
  let entries = 0
  for (const { dir, depth } of folders) {
    for await (const entry of await opendir(dir).catch(() => [])) {
      if (++entries > MOST_ENTRIES) return files
      if (entry.isFile()) files.push(path.join(dir, entry.name))
      if (entry.isDirectory() && depth < DEEPEST) folders.push({ dir: path.join(dir, entry.name), depth: depth + 1 })
    }
  }
  return files
}
