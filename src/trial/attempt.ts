import { createWriteStream } from 'node:fs'
import { copyFile, symlink, writeFile } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import type { Logs } from '../accounting/observe.js'
import type { CommandAgent } from '../agents/agent.js'
import type { Assignment } from '../agents/invocation.js'
import { furnishHome, keepRotatedLogin } from '../agents/private-home.js'
import type { Desk } from '../run/desk.js'
import type { Cell } from '../sandbox/cell.js'
import { type Ending, type Launched, launch } from '../sandbox/launch.js'
import { Redactor } from '../sandbox/redact.js'
import type { Observation } from '../store/observation-schema.js'

export interface AttemptSetting {
  desk: Desk
  cell: Cell
  logs: Logs
  sessionId: string
  /** Variables that tell tests where the app and the browser are. */
  testVariables: Record<string, string>
  deadlineMs: number
  signal: AbortSignal
}

export interface Attempt {
  ended: Ending
  observation: Observation
  /** All that are known now, which may be more than when the run began. */
  secrets: string[]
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
  const ended = await record(started, logs, new Redactor(invocation.secrets)).finally(() =>
    keepRotatedLogin(cell, agent),
  )

  const exitCode = ended.kind === 'exited' ? ended.exitCode : null
  const request = { logs, prompt, sessionId, exitCode, home: cell.outside('home'), runDir: cell.outside('run') }
  return { ended, ...(await desk.observe(agent.name, request, invocation.secrets)) }
}

async function record(started: Launched, logs: Logs, redactor: Redactor): Promise<Ending> {
  started.report.resume()
  try {
    await Promise.all([
      pipeline(started.stdout, redactor.stream(), createWriteStream(logs.transcript)),
      pipeline(started.stderr, redactor.stream(), createWriteStream(logs.stderr)),
    ])
  } catch (error) {
    started.stop()
    await started.ended
    throw error
  }
  return started.ended
}
