import { createInterface } from 'node:readline'
import { setTimeout as delay } from 'node:timers/promises'
import { Cell } from '../sandbox/cell.js'
import type { Host } from '../sandbox/host.js'
import { launch, tailOf } from '../sandbox/launch.js'
import { oneLine } from '../text.js'
import { writeTree } from '../workspace/tree.js'
import type { AppBuild } from './app.js'
import { GAP_PREFIX } from './device/errors.js'
import { DEVICE_SCRIPT, deviceInstall } from './device-launch.js'

/** Our fault, not the agent's: the trial gets no score. */
export class AppStartError extends Error {}

export interface RunningApp {
  url: string
  port: number
  /** What a simulated device has been asked for so far, and lacks. */
  gaps: ReadonlySet<string>
}

const START_LIMIT_SECONDS = 60

/**
 * Runs a fresh copy of an app for as long as `use` takes, in a cell of its own where no test can read it.
 * The app picks its port and prints it: a port picked for it could be taken meanwhile by another variant.
 */
export async function withApp<Result>(
  host: Host,
  build: AppBuild,
  signal: AbortSignal,
  use: (app: RunningApp) => Promise<Result>,
): Promise<Result> {
  const cell = await Cell.create(host)
  try {
    await writeTree(cell.outside('project'), build.source)
    const [program, ...args] = build.start
    const command = [program === 'node' ? process.execPath : program, ...args]
    const readable = args[0] === DEVICE_SCRIPT ? deviceInstall(host) : []
    const gaps = new Set<string>()
    const app = await launch(cell, { command, variables: { PORT: '0' }, readable, network: 'host', signal })
    app.report.resume()
    const errors = tailOf(app.stderr)
    try {
      const listening = new Promise<number>((resolve) => {
        createInterface({ input: app.stdout }).on('line', (line) => {
          if (line.startsWith(GAP_PREFIX)) gaps.add(line.slice(GAP_PREFIX.length))
          const port = /http:\/\/(?:127\.0\.0\.1|localhost):([1-9]\d*)/.exec(line)?.[1]
          if (port) resolve(Number(port))
        })
      })
      const port = await Promise.race([
        listening,
        app.ended,
        delay(START_LIMIT_SECONDS * 1000, undefined, { ref: false }),
      ])
      signal.throwIfAborted()
      if (port === undefined) throw new AppStartError(`the app printed no URL within ${START_LIMIT_SECONDS} s`)
      if (typeof port !== 'number') throw new AppStartError(`the app did not start: ${oneLine(await errors, 400)}`)
      return await use({ url: `http://127.0.0.1:${port}`, port, gaps })
    } finally {
      app.stop()
      await app.ended
    }
  } finally {
    await cell.remove()
  }
}
