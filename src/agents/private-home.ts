import { existsSync, lstatSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs'
import { mkdir, realpath, symlink, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { parseObject } from '../json-file.js'
import { isInside } from '../paths.js'
import type { Cell } from '../sandbox/cell.js'
import type { CommandAgent } from './agent.js'

const LARGEST_LOGIN_BYTES = 1024 * 1024
const LOGIN_POLL_MS = 500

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

/**
 * A CLI that saves a new token by renaming a file replaces the link. The old token is then dead, also for the user and for
 * other trials, so the new one goes home as soon as it is seen. Gives a function that looks a last time.
 */
export function watchLogin(cell: Cell, { credential }: CommandAgent): () => void {
  if (credential?.kind !== 'file') return () => {}
  const look = (): void => {
    try {
      bringHome(cell.outside('home', credential.linkAt), credential.path, cell.outside('home'))
    } catch {
      // The agent can change its HOME at any moment, and a login that cannot be written stays as it is.
    }
  }
  const timer = setInterval(look, LOGIN_POLL_MS)
  return () => {
    clearInterval(timer)
    look()
  }
}

function bringHome(saved: string, login: string, home: string): void {
  const stats = lstatSync(saved)
  if (!stats.isFile() || stats.size > LARGEST_LOGIN_BYTES || !isInside(realpathSync(saved), home)) return
  const [text, known] = [readFileSync(saved, 'utf8'), readFileSync(login, 'utf8')]
  const fields = parseObject(text)
  const isWhole = fields && Object.keys(parseObject(known) ?? {}).every((name) => name in fields)
  if (!isWhole || text === known || stats.mtimeMs < statSync(login).mtimeMs) return
  // In place, since other sandboxes have this very file mounted.
  writeFileSync(login, text)
}
