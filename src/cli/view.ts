import { existsSync, statSync } from 'node:fs'
import path from 'node:path'
import open from 'open'
import { globSync } from 'tinyglobby'
import { InputError } from '../errors.js'
import { displayPath } from '../paths.js'
import { listSome, oneLine } from '../text.js'
import { projectConfig } from './project-config.js'

const PAGE = 'report.html'

export async function view(cwd: string, runId: string | undefined): Promise<void> {
  const { config } = await projectConfig(cwd)
  const page = findPage(cwd, config.resultsDir, runId)
  // Whether a browser really showed it cannot be known, so the path is always printed.
  console.log(page)
  const sayNoBrowser = (): void => console.error('No browser could be started here. Open that file in one.')
  if (!hasBrowser()) return sayNoBrowser()
  await open(page).then((opener) => opener.once('error', sayNoBrowser), sayNoBrowser)
}

function findPage(cwd: string, resultsDir: string, runId: string | undefined): string {
  const newestFirst = globSync(`*/${PAGE}`, { cwd: resultsDir, absolute: true, dot: true })
    .map((file) => ({ file, writtenAt: statSync(file).mtimeMs }))
    .sort((a, b) => b.writtenAt - a.writtenAt)
    .map(({ file }) => file)
  const candidates = runId === undefined ? newestFirst : [resultsDir, cwd].map((dir) => path.resolve(dir, runId, PAGE))
  const page = candidates.find(existsSync)
  if (page) return page

  const where = displayPath(resultsDir)
  if (newestFirst.length === 0) throw new InputError(`No run in ${where} has a ${PAGE}. "vitest run evals" writes one.`)
  const runs = listSome(newestFirst.map((file) => path.basename(path.dirname(file))))
  throw new InputError(oneLine(`There is no ${PAGE} for the run "${runId}" in ${where}. Runs that have one: ${runs}.`))
}

function hasBrowser(): boolean {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, CI } = process.env
  return !CI && (process.platform !== 'linux' || Boolean(BROWSER || DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME))
}
