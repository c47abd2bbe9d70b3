import { lstat, mkdir, mkdtemp, readdir, realpath } from 'node:fs/promises'
import { hostname, tmpdir } from 'node:os'
import path from 'node:path'
import { InputError } from '../errors.js'
import { isInside } from '../paths.js'
import { removeFolder, sha256 } from '../workspace/tree.js'
import { answerAt, askAt } from './lifeline.js'
import { endStrandedSandboxes } from './stranded.js'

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

  await removeLeftovers(parent)
  const root = await mkdtemp(path.join(parent, 'qa-'))
  const dir = path.join(root, 's')
  await mkdir(dir)
  const stopAnswering = await answerAt(lifelineIn(dir))
  return {
    dir,
    async remove() {
      await removeFolder(root)
      stopAnswering()
    },
  }
}

/** It answers while the process that made the folder lives, but only on its machine, and a cluster may share TMPDIR. */
export function lifelineIn(scratchDir: string): string {
  return path.join(scratchDir, `@${sha256(hostname()).slice(0, 12)}`)
}

/** The workspaces of harnesses that were killed. */
async function removeLeftovers(parent: string): Promise<void> {
  for (const name of (await readdir(parent)).filter((each) => /^qa-\w{6}$/.test(each))) {
    const root = path.join(parent, name)
    const stats = await lstat(root).catch(() => undefined)
    const isOwn = stats?.isDirectory() && stats.uid === process.getuid?.()
    if (!isOwn || (await askAt(lifelineIn(path.join(root, 's')))) !== 'dead') continue
    await endStrandedSandboxes(path.join(root, 's'))
    // Another harness may be removing the same folder.
    await removeFolder(root).catch(() => {})
  }
}
