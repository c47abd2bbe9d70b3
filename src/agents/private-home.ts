import { existsSync, lstatSync } from 'node:fs'
import { copyFile, mkdir, readFile, realpath, symlink, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { isInside } from '../paths.js'
import type { Cell } from '../sandbox/cell.js'
import type { CommandAgent } from './agent.js'
import { parseObject } from './lines.js'

const LARGEST_LOGIN_BYTES = 1024 * 1024

/** Fills an agent's empty HOME, and gives the files outside it that the agent may write. */
export async function furnishHome(cell: Cell, agent: CommandAgent, files: Record<string, string>): Promise<string[]> {
  const place = async (relative: string): Promise<string> => {
    const target = cell.outside('home', relative)
    if (!isInside(target, cell.outside('home'))) throw new RangeError(`"${relative}" is outside the agent's HOME`)
    await mkdir(path.dirname(target), { recursive: true })
    return target
  }
  for (const [file, content] of Object.entries(files)) await writeFile(await place(file), content)
  const login =
    agent.credential?.kind === 'file' ? { ...agent.credential, path: await realpath(agent.credential.path) } : undefined
  if (login) await symlink(login.path, await place(login.linkAt))

  // Launchers and `pip install --user` find their code through HOME, so the private one links to the install.
  const { home, projectRoot } = cell.host
  const underHome = agent.readable.filter((file) => isInside(file, home) && !isInside(file, projectRoot))
  for (const file of underHome.sort((a, b) => a.length - b.length)) {
    if (!existsSync(cell.outside('home', path.relative(home, file))))
      await symlink(file, await place(path.relative(home, file)))
  }
  return login ? [login.path] : []
}

/** A CLI that saves a new token by renaming a file replaces the link. The old token is then dead, so the new one goes home. */
export async function keepRotatedLogin(cell: Cell, { credential }: CommandAgent): Promise<void> {
  if (credential?.kind !== 'file') return
  const saved = cell.outside('home', credential.linkAt)
  const stats = existsSync(saved) ? lstatSync(saved) : undefined
  if (!stats?.isFile() || stats.size > LARGEST_LOGIN_BYTES || !isInside(await realpath(saved), cell.outside('home')))
    return
  if (parseObject(await readFile(saved, 'utf8'))) await copyFile(saved, credential.path)
}
