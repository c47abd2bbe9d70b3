import { createWriteStream } from 'node:fs'
import { copyFile, symlink, writeFile } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import type { HostReport, Logs } from '../accounting/observe.js'
import type { CommandAgent } from '../agents/agent.js'
import type { Assignment } from '../agents/invocation.js'
import { furnishHome, watchLogin } from '../agents/private-home.js'
import type { Inbox } from '../hunt/inbox.js'
import type { Desk } from '../run/desk.js'
import type { Cell } from '../sandbox/cell.js'
import { watchSize } from '../sandbox/cell-size.js'
import { type Ending, type Launched, launch } from '../sandbox/launch.js'
import { Redactor } from '../sandbox/redact.js'
import type { Observation } from '../store/observation-schema.js'

/** An agent in a loop can fill a disk within its time limit, and the other trials' results would go with it. */
const MAX_OUTPUT_BYTES = 256 * 2 ** 20
/** Its home and the packages that it installs count too. A sealed /tmp is in memory, and does not. */
const MAX_WRITTEN_BYTES = 4 * 2 ** 30

export interface AttemptSetting {
  desk: Desk
  cell: Cell
  logs: Logs
  sessionId: string
  /** Variables that tell tests where the app and the browser are. */
  testVariables: Record<string, string>
  deadlineMs: number
  signal: AbortSignal
  onLaunch?(): void
  /** Called once the agent has ended. */
  afterwards?(): Promise<HostReport>
}

export interface Attempt {
  ended: Ending
  /** What it was stopped for, if it printed or wrote too much. */
  excess?: string
  observation: Observation
  /** All that are known now, which may be more than when the run began. */
  secrets: string[]
  /** The findings of a hunt. */
  inbox?: Inbox
}

/** Launches an agent once. When this returns, none of its processes is left, and its output is on disk and read. */
export async function attempt(agent: CommandAgent, assignment: Assignment, setting: AttemptSetting): Promise<Attempt> {
  const { desk, cell, logs, sessionId } = setting
  const { prompt, fixture } = assignment
  const invocation = await desk.prepare(agent.name, assignment, {
    workspace: cell.inside('project'),
    home: cell.inside('home'),
    runDir: cell.inside('run'),
    taskDir: cell.inside('task'),
    sealed: cell.host.seal.kind === 'bwrap',
  })

  await cell.makeFolders('task', 'run', 'bin', 'home')
  await writeFile(cell.outside('task', 'prompt.md'), prompt)
  if (fixture.logFile) await copyFile(fixture.logFile, cell.outside('task', 'failure.log'))
  for (const [name, file] of Object.entries(agent.linkedCommands)) await symlink(file, cell.outside('bin', name))

  const started = await launch(cell, {
    command: invocation.command,
    variables: { ...setting.testVariables, ...invocation.variables, ...agent.variables },
    input: invocation.input,
    readable: agent.readable,
    writable: await furnishHome(cell, agent, invocation.homeFiles),
    network: 'host',
    deadlineMs: setting.deadlineMs,
    signal: setting.signal,
  })
  setting.onLaunch?.()
  const stopWatching = watchLogin(cell, agent)
  let excess: string | undefined
  const stopFor = (what: string): void => {
    excess ??= what
    started.stop()
  }
  const stopMeasuring = watchSize(cell, MAX_WRITTEN_BYTES, () =>
    stopFor(`more than ${MAX_WRITTEN_BYTES / 2 ** 30} GiB on the disk`),
  )
  const ended = await record(started, logs, new Redactor(invocation.secrets), stopFor)
    .finally(stopMeasuring)
    .finally(stopWatching)

  const exitCode = ended.kind === 'exited' ? ended.exitCode : null
  const request = { logs, prompt, sessionId, exitCode, home: cell.outside('home'), runDir: cell.outside('run') }
  const hosts = await setting.afterwards?.()
  return { ended, excess, ...(await desk.observe(agent.name, { ...request, ...hosts }, invocation.secrets)) }
}

async function record(
  started: Launched,
  logs: Logs,
  redactor: Redactor,
  stopFor: (excess: string) => void,
): Promise<Ending> {
  let room = MAX_OUTPUT_BYTES
  async function* limited(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      room -= chunk.length
      if (room >= 0) yield chunk
      else stopFor(`more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB of output`)
    }
  }
  started.report.resume()
  try {
    await Promise.all([
      pipeline(started.stdout, redactor.stream(), limited, createWriteStream(logs.transcript)),
      pipeline(started.stderr, redactor.stream(), limited, createWriteStream(logs.stderr)),
    ])
  } catch (error) {
    started.stop()
    await started.ended
    throw error
  }
  return started.ended
}
