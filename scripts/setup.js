// Makes a fresh clone ready to run. It starts before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { STAMP_FILE, stampOfSources } from './build-stamp.js'

process.chdir(`${import.meta.dirname}/..`)

function run(command, ...args) {
  if (spawnSync(command, args, { stdio: 'inherit' }).status === 0) return
  console.error(`Set-up failed. To try again, run: ${[command, ...args].join(' ')}`)
  process.exit(1)
}

function matchesLockFile() {
  if (!existsSync('node_modules/.package-lock.json')) return false
  const packagesIn = (file) => JSON.parse(readFileSync(file, 'utf8')).packages
  const installed = packagesIn('node_modules/.package-lock.json')
  return Object.entries(packagesIn('package-lock.json')).every(
    ([place, { version, optional }]) => place === '' || optional || installed[place]?.version === version,
  )
}

if (!matchesLockFile()) {
  console.log('Installing the npm packages: npm ci')
  run('npm', 'ci', '--include=dev', '--ignore-scripts')
}
if (!existsSync(STAMP_FILE) || readFileSync(STAMP_FILE, 'utf8') !== stampOfSources()) run('node', 'scripts/build.js')

const { installSystemTools } = await import('../dist/src/setup/system-tools.js')
await installSystemTools(process.cwd())
