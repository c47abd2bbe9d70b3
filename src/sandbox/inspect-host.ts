import { existsSync, realpathSync } from 'node:fs'
import { mkdtemp } from 'node:fs/promises'
import { homedir } from 'node:os'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import { foreignFolders } from '../catalog/eval-files.js'
import type { Config } from '../config/load.js'
import { InputError } from '../errors.js'
import { expandHome, isInside, layoutOf, packageRoot } from '../paths.js'
import { BROWSER_PROBE_ARGUMENTS, findBrowsers } from './browser.js'
import type { Host, Seal } from './host.js'
import { pathWithout } from './host-tools.js'
import { findProgram, installOf, isShared } from './installs.js'
import { realPaths } from './mounts.js'
import { probe } from './probe.js'

const SYSTEM_FOLDERS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/etc/resolv.conf', '/opt', '/sys'],
  ...['/nix', '/run/current-system', '/home/linuxbrew/.linuxbrew', '/var/cache/fontconfig'],
]
const ROOT_ONLY_FILES = ['/etc/shadow', '/etc/gshadow', '/etc/ssh', '/etc/ssl/private']
const LOCALE_VARIABLE = /^(LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|SHELL)$/

export function searchPathOf({ variables }: Pick<Config, 'variables'>): string[] {
  const dirs = (variables.PATH ?? '').split(path.delimiter).filter((dir) => path.isAbsolute(dir) && existsSync(dir))
  return [...new Set(dirs)]
}

/** Works out what launched processes may see, and whether this machine can hold them to it. */
export async function inspectHost(projectRoot: string, scratchDir: string, config: Config): Promise<Host> {
  const { settings, variables } = config
  const home = homedir()
  const checkouts = realPaths([projectRoot, packageRoot])
  const forbidden = [
    ...checkouts.flatMap(secretsOfCheckout),
    ...foreignFolders(layoutOf(projectRoot)),
    config.resultsDir,
    scratchDir,
    ...(process.getuid?.() === 0 ? ROOT_ONLY_FILES : []),
  ]
  // npm and npx put the project's own folders on the PATH.
  const outsidePath = searchPathOf(config).filter((dir) => !checkouts.some((root) => isInside(realpathSync(dir), root)))
  const ownPath = [...new Set([...outsidePath, path.dirname(process.execPath)])]
  const around = { home, projectRoot, path: ownPath }
  const shadowRoot = await mkdtemp(`${scratchDir}-path`)

  const unsealed: Host = {
    seal: { kind: 'none', reason: 'BENCHMARK_SANDBOX is none' },
    projectRoot,
    scratchDir,
    home,
    path: await pathWithout(settings.hideHostTools, ownPath, shadowRoot),
    variables: Object.fromEntries(Object.entries(variables).filter(([name]) => LOCALE_VARIABLE.test(name))),
    readable: [
      ...SYSTEM_FOLDERS,
      shadowRoot,
      ...ownPath.filter((dir) => !isShared(dir, around)),
      ...[process.execPath, ...['node', 'npm'].flatMap((name) => findProgram(name, ownPath) ?? [])].flatMap((file) =>
        installOf(file, around),
      ),
      ...settings.sandboxRead.map((entry) => checkedReadable(entry, projectRoot, home, forbidden)),
    ],
    veiled: [home, ...checkouts],
    forbidden,
  }
  if (settings.sandbox === 'none') return unsealed

  const seal = await trySeal(unsealed, searchPathOf(config))
  if (seal.kind === 'none' && settings.sandbox === 'bwrap') {
    throw new InputError(`BENCHMARK_SANDBOX is bwrap, but ${seal.reason}. With "auto" the run goes on unsealed.`)
  }
  return { ...unsealed, seal }
}

export type BrowserSearch = { kind: 'found'; host: Host } | { kind: 'missing'; reason: string }

/** Takes the first browser that really starts where tests will run. A snap, for one, does not start in a sandbox. */
export async function addBrowser(host: Host, config: Config): Promise<BrowserSearch> {
  const searchPath = searchPathOf(config)
  const { browserPath } = config.settings
  const chosen = browserPath && findProgram(expandHome(browserPath, host.home), searchPath)
  if (browserPath && !chosen) {
    throw new InputError(`BENCHMARK_BROWSER_PATH is "${browserPath}", but it takes the path of a Chromium executable.`)
  }
  let reason =
    'no Chromium was found: run "sudo apt-get install chromium-headless-shell" (Debian) or "npx playwright install --only-shell chromium", or set BENCHMARK_BROWSER_PATH'
  const candidates = chosen
    ? [path.resolve(chosen)]
    : findBrowsers(searchPath, host.home, config.variables.PLAYWRIGHT_BROWSERS_PATH)
  for (const candidate of candidates) {
    const withBrowser = { ...host, browserPath: candidate, readable: [...host.readable, ...installOf(candidate, host)] }
    const { problem } = await probe(withBrowser, [candidate, ...BROWSER_PROBE_ARGUMENTS])
    if (problem === undefined) return { kind: 'found', host: withBrowser }
    reason = `${candidate} does not start (${problem}): set BENCHMARK_BROWSER_PATH to one that does`
  }
  return { kind: 'missing', reason }
}

function secretsOfCheckout(root: string): string[] {
  const { evals, tasks, apps } = layoutOf(root)
  const envFiles = globSync('.env*', { cwd: root, dot: true, absolute: true })
  return [evals, tasks, apps, path.join(root, '.git'), path.join(root, 'results'), ...envFiles]
}

function checkedReadable(entry: string, projectRoot: string, home: string, forbidden: string[]): string {
  const target = path.resolve(projectRoot, expandHome(entry, home))
  const reject = (problem: string): never => {
    throw new InputError(`BENCHMARK_SANDBOX_READ names "${entry}", ${problem}.`)
  }
  if (!existsSync(target)) reject('which does not exist')
  const real = realpathSync(target)
  if (['/', '/tmp', '/proc', '/dev'].includes(real)) reject('but the sandbox has its own: name a folder inside it')
  if (realPaths(forbidden).some((hidden) => isInside(real, hidden))) {
    reject('but agents may never read tasks, apps, evals, results or .env')
  }
  return target
}

async function trySeal(host: Host, searchPath: string[]): Promise<Seal> {
  if (process.platform !== 'linux') return { kind: 'none', reason: 'bubblewrap runs only on Linux' }
  const binary = findProgram('bwrap', searchPath)
  if (!binary) return { kind: 'none', reason: 'bubblewrap is not installed (sudo apt-get install bubblewrap)' }
  const seal: Seal = { kind: 'bwrap', binary }
  const { problem } = await probe({ ...host, seal }, ['/bin/sh', '-c', ':'])
  return problem === undefined ? seal : { kind: 'none', reason: `bubblewrap cannot make a sandbox here (${problem})` }
}
