import path from 'node:path'
import { globSync } from 'tinyglobby'
import { byNaturalOrder } from '../text.js'
import { findProgram } from './installs.js'

const HEADLESS_SHELLS = ['chromium-headless-shell', 'chrome-headless-shell']
const FULL_BROWSERS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']
const MAC_APPS = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`)

/** Arguments that load an empty page and exit, without any background traffic. */
export const BROWSER_PROBE_ARGUMENTS = [
  ...['--headless', '--no-sandbox', '--disable-gpu', '--no-first-run', '--disable-dev-shm-usage'],
  ...['--disable-background-networking', '--disable-component-update', '--disable-sync', '--use-mock-keychain'],
  ...['--dump-dom', 'about:blank'],
]

/** Every Chromium on this machine. Headless shells come first, since they grade at about half the cost. */
export function findBrowsers(searchPath: string[], home: string, playwrightCache?: string): string[] {
  const caches = [
    playwrightCache,
    path.join(home, '.cache/ms-playwright'),
    path.join(home, 'Library/Caches/ms-playwright'),
  ]
  const inCaches = (...patterns: string[]): string[] =>
    caches
      .flatMap((cwd) => (cwd && path.isAbsolute(cwd) ? globSync(patterns, { cwd, absolute: true }) : []))
      .sort((a, b) => byNaturalOrder(b, a))
  const installed = (names: string[]): string[] => names.flatMap((name) => findProgram(name, searchPath) ?? [])
  return [
    ...installed(HEADLESS_SHELLS),
    ...inCaches('chromium_headless_shell-*/*/{chrome-headless-shell,headless_shell}'),
    ...inCaches('chromium-*/*/chrome', 'chromium-*/*/*.app/Contents/MacOS/*'),
    ...installed([...FULL_BROWSERS, ...MAC_APPS]),
  ]
}
