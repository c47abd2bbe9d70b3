import { mkdir, mkdtemp, realpath } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { InputError } from '../errors.js'
import { isInside } from '../paths.js'
import { removeFolder } from '../workspace/tree.js'

export interface Scratch {
  /** Never visible in a sandbox. Its siblings in the same private folder can be. */
  dir: string
  remove(): Promise<void>
}

/** A Unix socket's path may have 103 bytes on macOS, and ours are this much longer than the temp folder's. */
const MAX_TMPDIR_BYTES = 103 - '/qa-XXXXXX/s/wXXXXXX/task/app'.length

export async function createScratch(projectRoot: string): Promise<Scratch> {
  const preferred = await realpath(tmpdir())
  const checkout = await realpath(projectRoot)
  const isUsable = (dir: string): boolean => Buffer.byteLength(dir) <= MAX_TMPDIR_BYTES && !isInside(dir, checkout)
  const parent = [preferred, await realpath('/tmp')].find(isUsable)
  if (!parent) throw new InputError(`Workspaces must be outside ${projectRoot}. Set TMPDIR to a folder elsewhere.`)

  const root = await mkdtemp(path.join(parent, 'qa-'))
  const dir = path.join(root, 's')
  await mkdir(dir)
  return { dir, remove: () => removeFolder(root) }
}
