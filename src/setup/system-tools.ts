import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import { execa } from 'execa'
import { readSources } from '../config/sources.js'
import { findBrowsers } from '../sandbox/browser.js'
import { searchPathOf } from '../sandbox/inspect-host.js'
import { findProgram } from '../sandbox/installs.js'
import { findPackage } from '../workspace/dependencies.js'

const PACKAGE_MANAGERS: Record<string, string[][]> = {
  'apt-get': [
    ['apt-get', 'update', '-qq'],
    ['apt-get', 'install', '-y', '-qq', '--no-install-recommends'],
  ],
  dnf: [['dnf', 'install', '-y']],
  pacman: [['pacman', '-S', '--noconfirm']],
  apk: [['apk', 'add']],
}

/**
 * Installs a browser and bubblewrap where they are missing, or prints the command that would.
 * Neither stops a run: without them browser evals are blocked and the run is unsealed.
 */
export async function installSystemTools(root: string): Promise<void> {
  const { variables } = readSources(root, {}, process.env)
  const searchPath = searchPathOf({ variables })
  const lacksSandbox = process.platform === 'linux' && !findProgram('bwrap', searchPath)
  const lacksBrowser =
    !variables.BENCHMARK_BROWSER_PATH &&
    findBrowsers(searchPath, homedir(), variables.PLAYWRIGHT_BROWSERS_PATH).length === 0
  // Elsewhere, Ubuntu included, there is no such package, and Playwright has a build of its own.
  const isDebian = existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'))

  const packages = [
    ...(lacksSandbox ? ['bubblewrap'] : []),
    ...(lacksBrowser && isDebian ? ['chromium-headless-shell'] : []),
  ]
  if (packages.length > 0) await installFromSystem(packages, searchPath)
  if (lacksBrowser && !isDebian) await installPlaywrightBrowser(root)
}

async function installFromSystem(packages: string[], searchPath: string[]): Promise<void> {
  const missing = packages.join(' and ')
  const steps = Object.entries(PACKAGE_MANAGERS).find(([name]) => findProgram(name, searchPath))?.[1]
  if (!steps) return console.log(`Missing: ${missing}. Install it with this system's package manager.`)

  const commands = steps.map((step, index) => (index === steps.length - 1 ? [...step, ...packages] : step))
  const isRoot = process.getuid?.() === 0
  const byHand = commands.map((command) => [...(isRoot ? [] : ['sudo']), ...command].join(' ')).join(' && ')
  // Only a sudo that asks for no password: set-up never waits for input.
  if (!isRoot && (await execa('sudo', ['-n', 'true'], { reject: false })).failed) {
    return console.log(`Missing: ${missing}. Installing needs root, so run:\n\n  ${byHand}\n`)
  }
  console.log(`Installing ${missing}: ${byHand}`)
  for (const command of commands) {
    const [program = '', ...args] = isRoot ? command : ['sudo', '-n', ...command]
    const result = await execa(program, args, {
      env: { DEBIAN_FRONTEND: 'noninteractive' },
      stdin: 'ignore',
      reject: false,
    })
    // One unreachable repository fails an update, and the install may still work.
    if (result.failed && command === commands.at(-1))
      console.log(`${result.stderr}\nThat failed. To try again, run:\n\n  ${byHand}\n`)
  }
}

async function installPlaywrightBrowser(root: string): Promise<void> {
  const args = ['install', '--only-shell', 'chromium']
  const byHand = `npx playwright ${args.join(' ')}`
  const playwright = findPackage('@playwright/test', root)
  console.log(`Installing a browser: ${byHand}`)
  const result =
    playwright &&
    (await execa(process.execPath, [path.join(playwright, 'cli.js'), ...args], { stdio: 'inherit', reject: false }))
  if (!result || result.failed)
    console.log(`That failed. Set BENCHMARK_BROWSER_PATH to a Chromium, or run:\n\n  ${byHand}\n`)
}
