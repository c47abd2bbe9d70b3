import { existsSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import path from 'node:path'
import type { Account } from '../catalog/hunt-terms.js'
import type { Host } from '../sandbox/host.js'
import { tailOf } from '../sandbox/launch.js'
import { oneLine } from '../text.js'
import { hashTree, sha256 } from '../workspace/tree.js'
import type { AppBuild } from './app.js'
import { AppStartError, cellOf, launchBeside, runApp } from './start.js'

const SEED_LIMIT_SECONDS = 600

/** Fills an app with data once per run, and gives a build that starts from a copy of that. One caller at a time. */
export async function seedApp(
  host: Host,
  build: AppBuild,
  accounts: Account[],
  signal: AbortSignal,
): Promise<AppBuild> {
  const { seed, start, source, variables } = build
  if (!seed) return build
  const key = sha256(JSON.stringify([hashTree(source), start, seed, variables, accounts]))
  const snapshot = path.join(host.scratchDir, `a${key.slice(0, 12)}`)
  if (existsSync(snapshot)) return { ...build, snapshot }

  const cell = await cellOf(host, build)
  try {
    await runApp(cell, build, signal, async ({ url }) => {
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(SEED_LIMIT_SECONDS * 1000)])
      const given = { BASE_URL: url, ACCOUNTS: JSON.stringify(accounts) }
      const seeding = await launchBeside(cell, build, seed, given, deadline)
      seeding.stdout.resume()
      const [ending, errors] = await Promise.all([seeding.ended, tailOf(seeding.stderr)])
      signal.throwIfAborted()
      if (ending.kind !== 'exited') throw new AppStartError(`seeding the app took more than ${SEED_LIMIT_SECONDS} s`)
      if (ending.exitCode !== 0) throw new AppStartError(`seeding the app failed: ${oneLine(errors, 400)}`)
    })
    await rename(cell.outside('project'), snapshot)
    return { ...build, snapshot }
  } finally {
    await cell.remove()
  }
}
