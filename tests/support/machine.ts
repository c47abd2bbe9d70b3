import { spawnSync } from 'node:child_process'
import { homedir } from 'node:os'
import { findBrowsers } from '../../src/sandbox/browser.js'

/** CI must test everything. Elsewhere, a test that the machine cannot run is skipped and says why. */
function need(isPresent, lack) {
  return ({ skip }) => {
    if (isPresent()) return
    if (process.env.CI) throw new Error(lack)
    skip(lack)
  }
}

export const needSandbox = need(
  () => spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-all', 'true']).status === 0,
  'bubblewrap does not work on this machine',
)

export const needBrowser = need(
  () => findBrowsers(process.env.PATH.split(':'), homedir()).length > 0,
  'no Chromium is installed',
)

export const needMicromamba = need(
  () => spawnSync('micromamba', ['--version']).status === 0,
  'micromamba is not installed',
)

/** Root's home folder is closed to others, and often holds both the checkout and Node. */
export const needOrdinaryUser = need(
  () =>
    process.getuid() !== 0 ||
    spawnSync(process.execPath, ['-e', 'fs.accessSync(process.argv[1])', import.meta.filename], {
      uid: 65534,
      gid: 65534,
    }).status === 0,
  'only root can reach this checkout or Node, and the test runs as an ordinary user',
)

export function needSealing(sandbox, context) {
  if (sandbox === 'bwrap') needSandbox(context)
}

export const SANDBOXES = ['bwrap', 'none']

/** The live processes whose command line holds the text. */
export function processesWith(text) {
  const table = spawnSync('ps', ['-A', '-ww', '-o', 'stat=,args='], { encoding: 'utf8' })
  if (table.status !== 0) throw new Error('ps failed')
  return table.stdout.split('\n').filter((line) => line.includes(text) && !line.trim().startsWith('Z'))
}
