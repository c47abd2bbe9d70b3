import { execa } from 'execa'
import { decode } from '../../text.js'
import { TREE_LIMITS, type Tree, type TreeEntry } from '../../workspace/tree.js'

export interface Commit {
  sha: string
  parent: string
  message: string
}

export interface ChangedFile {
  file: string
  status: string
}

/** Git writes nothing to the repository, and takes a file's name as it is. */
const READ_ONLY = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_LITERAL_PATHSPECS: '1' }

async function git(cwd: string, args: string[], input?: string): Promise<Buffer | undefined> {
  const options = { cwd, input, env: READ_ONLY, maxBuffer: TREE_LIMITS.bytes, stripFinalNewline: false }
  const { failed, stdout } = await execa('git', args, { ...options, encoding: 'buffer', reject: false })
  return failed ? undefined : Buffer.from(stdout)
}

async function records(cwd: string, args: string[]): Promise<string[]> {
  const output = await git(cwd, args)
  return output ? decode(output).split('\0').slice(0, -1) : []
}

/** Undefined where git knows no `package.json` in `dir`, as in a folder that the repository around it ignores. */
export async function topOfRepository(dir: string): Promise<string | undefined> {
  if (!(await listFiles(dir)).includes('package.json')) return undefined
  const top = await git(dir, ['rev-parse', '--show-toplevel'])
  return top && decode(top).replace(/\n$/, '')
}

/** Tracked files, and those that could be added. */
export async function listFiles(dir: string): Promise<string[]> {
  return [...new Set(await records(dir, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']))].sort()
}

/** Those of a commit's files, and of today's, that today's rules ignore. */
export function ignoredAt(root: string, sha: string): Promise<string[]> {
  return records(root, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard', `--with-tree=${sha}`])
}

/** Newest first. The first commit, and the edge of a shallow clone, have no parent and are left out. */
export async function commitsIn(root: string, dir: string, most: number): Promise<Commit[]> {
  const flags = ['-z', '--no-merges', '--no-show-signature', '--encoding=UTF-8', `--max-count=${most}`]
  const log = await records(root, ['log', ...flags, '--format=%H %P%n%B', '--', dir])
  return log.flatMap((entry) => {
    const [, sha, parent, message = ''] = /^(\w+) (\w+)\n(.*)$/s.exec(entry) ?? []
    return sha && parent ? { sha, parent, message } : []
  })
}

export async function filesChangedBy(root: string, { sha, parent }: Commit, dir: string): Promise<ChangedFile[]> {
  const fields = await records(root, ['diff-tree', '-r', '-z', '--no-renames', '--name-status', parent, sha, '--', dir])
  return fields.flatMap((status, index) => (index % 2 === 0 ? { status, file: fields[index + 1] ?? '' } : []))
}

/** The files below `paths` as a commit has them. One that a partial clone lacks is left out. */
export async function treeAt(root: string, sha: string, paths: string[]): Promise<Tree> {
  const blobs = (await records(root, ['ls-tree', '-r', '-z', sha, '--', ...paths])).flatMap((line) => {
    const [, mode, id, file] = /^(\d+) blob (\w+)\t(.*)$/s.exec(line) ?? []
    return file ? { mode, id, file } : []
  })
  let rest = (await git(root, ['cat-file', '--batch'], blobs.map(({ id }) => `${id}\n`).join(''))) ?? Buffer.alloc(0)
  const tree = new Map<string, TreeEntry>()
  for (const { mode, file } of blobs) {
    const start = rest.indexOf('\n') + 1
    const size = /^\w+ blob (\d+)\n$/.exec(rest.toString('latin1', 0, start))?.[1]
    const content = rest.subarray(start, start + Number(size))
    rest = rest.subarray(size === undefined ? start : start + Number(size) + 1)
    if (size === undefined) continue
    const isLink = mode === '120000'
    tree.set(
      file,
      isLink ? { type: 'link', target: decode(content) } : { type: 'file', content, executable: mode === '100755' },
    )
  }
  return tree
}
