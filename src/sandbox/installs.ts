import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import which from 'which'
import { isInside } from '../paths.js'
import { realPaths } from './mounts.js'
import { invocationsIn } from './shell-commands.js'

export interface Surroundings {
  home: string
  projectRoot: string
  path: string[]
}

export function findProgram(name: string, searchPath: string[]): string | undefined {
  return which.sync(name, { path: searchPath.join(path.delimiter), nothrow: true }) ?? undefined
}

/** A folder that holds far more than one program, and must never be shown just because a program is in it. */
export function isShared(dir: string, { home, projectRoot }: Omit<Surroundings, 'path'>): boolean {
  const personal = ['.local/share', '.config', '.cache', 'Desktop', 'Documents', 'Downloads']
  const shared = [projectRoot, tmpdir(), '/tmp', '/var/tmp', ...personal.map((name) => path.join(home, name))]
  return [...shared, ...realPaths([...shared, home])].some((folder) => isInside(folder, dir))
}

/** What must be readable for an executable or script to start: its install, and that of its interpreter. */
export function installOf(file: string, around: Surroundings, seen = new Set<string>()): string[] {
  if (seen.has(file) || !existsSync(file) || !statSync(file).isFile()) return []
  seen.add(file)
  const real = realpathSync(file)
  const head = headOf(real)
  const isNative = head.includes('\0')
  return [
    file,
    ...foldersOf(real, isNative).filter((dir) => !isShared(dir, around)),
    // A Python virtual environment's interpreter is a link, and its packages lie beside the link.
    ...(existsSync(path.join(file, '../../pyvenv.cfg')) ? [path.join(file, '../..')] : []),
    ...(isNative ? [] : startedBy(head, around).flatMap((next) => installOf(next, around, seen))),
  ]
}

function foldersOf(file: string, isNative: boolean): string[] {
  const [outside, insideModules] = file.split(`${path.sep}node_modules${path.sep}`)
  if (outside !== undefined && insideModules !== undefined) return [path.join(outside, 'node_modules')]

  const dir = path.dirname(file)
  const parent = path.dirname(dir)
  const isCommandFolder = /^(s?bin|shims)$/.test(path.basename(dir))
  const libraries = isCommandFolder ? ['lib', 'lib64', 'libexec'].map((name) => path.join(parent, name)) : []
  if (isNative) return [dir, ...libraries]
  const isPartOfPackage = isCommandFolder || existsSync(path.join(parent, 'package.json'))
  return [dir, ...libraries, ...(isPartOfPackage ? [parent] : []), ...moduleFoldersAbove(dir)]
}

function moduleFoldersAbove(dir: string): string[] {
  const here = path.join(dir, 'node_modules')
  return [
    ...(existsSync(here) ? [here] : []),
    ...(path.dirname(dir) === dir ? [] : moduleFoldersAbove(path.dirname(dir))),
  ]
}

/** The interpreter on a script's first line, and what a shell wrapper hands over to. */
function startedBy(head: string, around: Surroundings): string[] {
  const interpreter = /^#!(.*)/.exec(head)?.[1]?.replace(/^\s*\S*\/env\s/, '')
  const handovers = /^#!.*sh\b/.test(head) ? (head.match(/^\s*exec .*/gm) ?? []) : []
  return [interpreter ?? '', ...handovers]
    .flatMap((line) => invocationsIn(line.replace(/(^|\s)~\//g, '$1$HOME/'), { HOME: around.home }))
    .flatMap(({ program, script }) => [program.includes('/') ? program : findProgram(program, around.path), script])
    .filter((next): next is string => next !== undefined && path.isAbsolute(next))
}

function headOf(file: string): string {
  const buffer = Buffer.alloc(8192)
  const fd = openSync(file, 'r')
  try {
    return buffer.toString('utf8', 0, readSync(fd, buffer))
  } finally {
    closeSync(fd)
  }
}
