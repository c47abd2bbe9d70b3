import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import path from 'node:path'
import { isInside, PACKAGE_NAME } from '../paths.js'
import type { Host } from './host.js'

/** Below a readable folder, the places where another install of this package would keep its keys. */
const INSTALL_PLACES = ['', 'node_modules', 'lib/node_modules', 'local/lib/node_modules', '.pnpm/node_modules']

interface Rule {
  path: string
  readable: boolean
}

/**
 * The bubblewrap arguments that show the readable paths and cover what is hidden inside them.
 * Only real paths are mounted, so no link offers a second way into a hidden folder.
 */
export function mountArguments(host: Host, alsoReadable: string[]): string[] {
  const traced = [...new Set([...host.readable, ...alsoReadable])].filter(existsSync).map(traceLinks)
  const installs = traced.flatMap(({ real }) => INSTALL_PLACES.map((place) => path.join(real, place, PACKAGE_NAME)))
  const forbidden = realPaths([...host.forbidden, ...installs.flatMap((dir) => [`${dir}/fixtures`, `${dir}/evals`])])
  const readable = traced.map(({ real }) => real).filter((dir) => !forbidden.some((hidden) => isInside(dir, hidden)))
  const hidden = [...forbidden, ...realPaths(host.veiled).filter((dir) => !readable.includes(dir))]

  const rules: Rule[] = []
  const isVisible = (file: string): boolean => rules.findLast((rule) => isInside(file, rule.path))?.readable ?? false
  const wanted = [
    ...readable.map((dir) => ({ path: dir, readable: true })),
    ...hidden.map((dir) => ({ path: dir, readable: false })),
  ]
  for (const rule of wanted.sort((a, b) => a.path.length - b.path.length)) {
    if (rule.readable !== isVisible(rule.path)) rules.push(rule)
  }

  const links = new Map(traced.flatMap((trace) => trace.links).filter(([at]) => !isVisible(at)))
  return [...rules.flatMap(argumentsOf), ...[...links].flatMap(([at, target]) => ['--symlink', target, at])]
}

function argumentsOf(rule: Rule): string[] {
  if (rule.readable) return ['--ro-bind', rule.path, rule.path]
  return statSync(rule.path).isDirectory() ? ['--tmpfs', rule.path] : ['--ro-bind', '/dev/null', rule.path]
}

export function realPaths(paths: string[]): string[] {
  return [...new Set(paths.filter(existsSync).map((file) => realpathSync(file)))]
}

/** Resolves an existing path, noting each link on the way so that the sandbox can have the same one. */
function traceLinks(file: string): { real: string; links: [at: string, target: string][] } {
  const links: [string, string][] = []
  const remaining = file.split(path.sep)
  let real: string = path.sep
  for (let name = remaining.shift(); name !== undefined; name = remaining.shift()) {
    const next = path.join(real, name)
    if (!lstatSync(next).isSymbolicLink()) {
      real = next
      continue
    }
    const target = readlinkSync(next)
    links.push([next, target])
    remaining.unshift(...target.split(path.sep))
    if (path.isAbsolute(target)) real = path.sep
  }
  return { real, links }
}
