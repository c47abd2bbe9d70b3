import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { chmod, lstat, mkdir, readdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { promisify } from 'node:util'
import { hasCode } from '../errors.js'
import { decode } from '../text.js'

export type TreeEntry = { type: 'file'; content: Buffer; executable: boolean } | { type: 'link'; target: string }

/** A project's files by relative path. Grading works on these, never on a folder that an agent can still touch. */
export type Tree = ReadonlyMap<string, TreeEntry>

export const TREE_LIMITS = { files: 20_000, bytes: 256 * 1024 * 1024, pathBytes: 700 }

export class TreeTooLargeError extends Error {}

const IGNORED_ANYWHERE = new Set(['node_modules', '.git', '.DS_Store'])
const RUNNER_OUTPUT = new Set(['test-results', 'playwright-report', 'blob-report', 'coverage', '.vitest'])

interface ReadOptions {
  /** Take back permissions that an agent dropped. Never for the user's own folders. */
  unlock?: boolean
  /** Is asked about each file and folder. */
  only?(relative: string): boolean
}

/** Walks without following links, and ignores `.gitignore`: an agent could hide a file behind either. */
export async function readTree(root: string, { unlock = false, only }: ReadOptions = {}): Promise<Tree> {
  const tree = new Map<string, TreeEntry>()
  let bytes = 0

  async function visit(relative: string): Promise<void> {
    if (relative !== '' && only?.(relative) === false) return
    if (Buffer.byteLength(relative) > TREE_LIMITS.pathBytes) {
      throw new TreeTooLargeError(`a path of more than ${TREE_LIMITS.pathBytes} bytes`)
    }
    const absolute = path.join(root, relative)
    const stats = await lstat(absolute).catch(undefinedIfGone)
    if (!stats) return
    if (stats.isDirectory()) {
      if (RUNNER_OUTPUT.has(relative)) return
      if (unlock && (stats.mode & 0o700) !== 0o700) await chmod(absolute, stats.mode | 0o700)
      for (const name of (await readdir(absolute)).sort()) {
        if (!IGNORED_ANYWHERE.has(name)) await visit(path.posix.join(relative, name))
      }
    } else if (relative !== '' && stats.isSymbolicLink()) {
      tree.set(relative, { type: 'link', target: await readlink(absolute) })
    } else if (relative !== '' && stats.isFile()) {
      bytes += stats.size
      if (bytes > TREE_LIMITS.bytes)
        throw new TreeTooLargeError(`more than ${TREE_LIMITS.bytes / 2 ** 20} MiB of files`)
      if (unlock && (stats.mode & 0o400) === 0) await chmod(absolute, stats.mode | 0o400)
      tree.set(relative, { type: 'file', content: await readFile(absolute), executable: (stats.mode & 0o100) !== 0 })
    }
    if (tree.size > TREE_LIMITS.files) throw new TreeTooLargeError(`more than ${TREE_LIMITS.files} files`)
  }

  await visit('')
  return tree
}

/** Links are written last, so nothing is ever written through one. */
export async function writeTree(root: string, tree: Tree): Promise<void> {
  const folders = new Set([root, ...[...tree.keys()].map((file) => path.dirname(path.join(root, file)))])
  for (const folder of folders) await mkdir(folder, { recursive: true })
  for (const [file, entry] of tree) {
    if (entry.type !== 'file') continue
    await writeFile(path.join(root, file), entry.content, { mode: entry.executable ? 0o755 : 0o644 })
  }
  for (const [file, entry] of tree) {
    if (entry.type === 'link') await symlink(entry.target, path.join(root, file))
  }
}

/** Removes a folder even when an agent took away its permissions. */
export async function removeFolder(dir: string): Promise<void> {
  try {
    await rm(dir, { recursive: true, force: true, maxRetries: 3 })
  } catch (error) {
    // Node removes by whole paths, and so cannot reach below the system's limit for one.
    if (hasCode(error, 'ENAMETOOLONG')) return void (await promisify(execFile)('rm', ['-rf', '--', dir]))
    if (!hasCode(error, 'EACCES', 'EPERM', 'ENOTEMPTY')) throw error
    await chmod(dir, 0o700)
    for (const entry of await readdir(dir, { withFileTypes: true })) {
      if (entry.isDirectory()) await removeFolder(path.join(dir, entry.name))
    }
    await rm(dir, { recursive: true, force: true })
  }
}

/** Later trees win, also where one has a file and another a folder of the same name. */
export function overlay(...trees: Tree[]): Tree {
  const result = new Map<string, TreeEntry>()
  for (const tree of trees) {
    const folders = new Set([...tree.keys()].flatMap(parentsOf))
    for (const file of result.keys()) {
      if (folders.has(file) || parentsOf(file).some((parent) => tree.has(parent))) result.delete(file)
    }
    for (const [file, entry] of tree) result.set(file, entry)
  }
  return result
}

export function filterTree(tree: Tree, keep: (file: string) => boolean): Tree {
  return new Map([...tree].filter(([file]) => keep(file)))
}

export function textFile(text: string): TreeEntry {
  return { type: 'file', content: Buffer.from(text), executable: false }
}

export function textOf(tree: Tree, file: string): string | undefined {
  const entry = tree.get(file)
  return entry?.type === 'file' ? decode(entry.content) : undefined
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex')
}

export function hashEntry(entry: TreeEntry): string {
  return entry.type === 'link' ? `link:${entry.target}` : `${sha256(entry.content)}:${entry.executable ? 'x' : '-'}`
}

export function hashTree(tree: Tree): string {
  const lines = [...tree].map(([file, entry]) => `${file}\0${hashEntry(entry)}\0`)
  return sha256(lines.sort().join(''))
}

export function parentsOf(file: string): string[] {
  const parent = path.posix.dirname(file)
  return parent === '.' ? [] : [parent, ...parentsOf(parent)]
}

function undefinedIfGone(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error
  return undefined
}
