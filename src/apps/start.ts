import { cp } from 'node:fs/promises'
import { createInterface } from 'node:readline'
import { setTimeout as delay } from 'node:timers/promises'
import { Cell } from '../sandbox/cell.js'
import type { Host } from '../sandbox/host.js'
import { findProgram, installOf } from '../sandbox/installs.js'
import { type Launched, launch, tailOf } from '../sandbox/launch.js'
import { oneLine } from '../text.js'
import { writeTree } from '../workspace/tree.js'
import type { AppBuild, Command } from './app.js'
import { GAP_PREFIX } from './device/errors.js'
import { DEVICE_SCRIPT, deviceInstall } from './device-launch.js'
import { healthUrlOf, statusOf, untilHealthy } from './health.js'

/** Our fault, not the agent's: the trial gets no score. */
export class AppStartError extends Error {}

export interface RunningApp {
  url: string
  port: number
  /** What a simulated device has been asked for so far, and lacks. */
  gaps: ReadonlySet<string>
}

const START_LIMIT_SECONDS = { printed: 60, health: 300 }

/** Runs a fresh copy of an app for as long as `use` takes, in a cell of its own where no test can read it. */
export async function withApp<Result>(
  host: Host,
  build: AppBuild,
  signal: AbortSignal,
  use: (app: RunningApp) => Promise<Result>,
): Promise<Result> {
  const cell = await cellOf(host, build)
  try {
    return await runApp(cell, build, signal, use)
  } finally {
    await cell.remove()
  }
}

export async function cellOf(host: Host, { dir, snapshot, source }: AppBuild): Promise<Cell> {
  const cell = await Cell.create(dir ? { ...host, seal: { kind: 'none', reason: 'it is the user’s own' } } : host)
  if (snapshot) await cp(snapshot, cell.outside('project'), { recursive: true, verbatimSymlinks: true })
  else await writeTree(cell.outside('project'), source)
  return cell
}

/** Best, the app picks its port and prints it: a port picked for it could be taken meanwhile by another variant. */
export async function runApp<Result>(
  cell: Cell,
  build: AppBuild,
  signal: AbortSignal,
  use: (app: RunningApp) => Promise<Result>,
): Promise<Result> {
  if (!build.start) throw new AppStartError('an app with "compose" and no "start" is only for hunts with labels')
  const health = build.health === undefined ? undefined : await healthUrlOf(build.health)
  if (health && (await statusOf(health)) !== undefined) {
    throw new AppStartError(`something answers at ${health.origin} already, so the app would not be fresh. Stop it`)
  }
  const app = await launchBeside(cell, build, build.start, { PORT: health ? String(portOf(health)) : '0' }, signal)
  const errors = tailOf(app.stderr)
  const gaps = new Set<string>()
  let lastLine = ''
  const starting = new AbortController()
  try {
    const printed = new Promise<URL>((resolve) => {
      createInterface({ input: app.stdout }).on('line', (line) => {
        lastLine = line
        if (line.startsWith(GAP_PREFIX)) gaps.add(line.slice(GAP_PREFIX.length))
        const port = /http:\/\/(?:127\.0\.0\.1|localhost):([1-9]\d*)/.exec(line)?.[1]
        if (port) resolve(new URL(`http://127.0.0.1:${port}`))
      })
    })
    const limit = START_LIMIT_SECONDS[health ? 'health' : 'printed']
    const address = await Promise.race([
      health ? untilHealthy(health, starting.signal) : printed,
      app.ended,
      delay(limit * 1000, undefined, { ref: false }),
    ]).finally(() => starting.abort())
    signal.throwIfAborted()
    if (address === undefined) {
      throw new AppStartError(`the app ${health ? `was not healthy at ${health}` : 'printed no URL'} within ${limit} s`)
    }
    if (!(address instanceof URL))
      throw new AppStartError(`the app did not start: ${oneLine((await errors).trim() || lastLine, 400)}`)
    return await use({ url: address.origin, port: portOf(address), gaps })
  } finally {
    app.stop()
    await app.ended
  }
}

/** Runs a command in the app's folder, with its programs and variables. */
export async function launchBeside(
  cell: Cell,
  { dir, programs, variables: own }: AppBuild,
  [program, ...args]: Command,
  variables: Record<string, string>,
  signal: AbortSignal,
): Promise<Launched> {
  const { host } = cell
  const command = [program === 'node' ? process.execPath : program, ...args]
  const installs = programs.flatMap((name) => installOf(findProgram(name, host.path) ?? '', host))
  const launched = await launch(cell, {
    command: dir ? ['/bin/sh', '-c', 'cd "$0" && exec "$@"', dir, ...command] : command,
    variables: { ...(dir && { HOME: host.home }), ...own, ...variables },
    readable: args[0] === DEVICE_SCRIPT ? deviceInstall(host) : installs,
    network: 'host',
    signal,
  })
  launched.report.resume()
  return launched
}

function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80)
}
