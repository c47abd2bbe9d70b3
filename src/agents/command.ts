import { createWriteStream, existsSync } from 'node:fs'
import { copyFile, mkdir, symlink, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Fixture } from '../catalog/fixture.js'
import { isInside } from '../paths.js'
import type { Cell } from '../sandbox/cell.js'
import { type Ending, launch } from '../sandbox/launch.js'
import type { Redactor } from '../sandbox/redact.js'
import type { CommandAgent } from './agent.js'
import { fillTemplate } from './command-template.js'

/** What one trial asks of an agent. */
export interface Assignment {
  fixture: Fixture
  prompt: string
  seed: number
  maxIterations: number
}

export interface CommandRun {
  cell: Cell
  /** Variables that tell tests where the app and the browser are. */
  testVariables: Record<string, string>
  deadlineMs: number
  signal: AbortSignal
  redactor: Redactor
  stdoutFile: string
  stderrFile: string
}

type Locate = (part: 'project' | 'task' | 'run', ...rest: string[]) => string

export function commandLine(agent: CommandAgent, assignment: Assignment, locate: Locate): string {
  const { fixture, prompt, seed, maxIterations } = assignment
  return fillTemplate(agent.template, {
    prompt,
    prompt_file: locate('task', 'prompt.md'),
    task: fixture.task,
    cwd: locate('project'),
    repo: locate('project'),
    runDir: locate('run'),
    logs_file: fixture.logFile ? locate('task', 'failure.log') : '',
    agent: agent.name,
    model: agent.model ?? '',
    model_arg: agent.model ? ['--model', agent.model] : [],
    mode: fixture.mode,
    difficulty: fixture.difficulty,
    max_iterations: String(maxIterations),
    seed: String(seed),
    effort: agent.effort ?? '',
    binary: agent.binary ?? '',
    base_url: agent.baseUrl ?? '',
  })
}

/** Runs the agent in its cell. When this returns, none of its processes is left and its output is on disk. */
export async function runCommandAgent(agent: CommandAgent, assignment: Assignment, run: CommandRun): Promise<Ending> {
  const { cell, redactor } = run
  await furnish(cell, agent, assignment)
  const started = await launch(cell, {
    command: ['/bin/sh', '-c', commandLine(agent, assignment, cell.inside.bind(cell))],
    variables: { ...run.testVariables, ...agent.variables },
    input: assignment.prompt,
    readable: agent.readable,
    network: 'host',
    deadlineMs: run.deadlineMs,
    signal: run.signal,
  })
  started.report.resume()
  try {
    await Promise.all([
      pipeline(started.stdout, redactor.stream(), createWriteStream(run.stdoutFile)),
      pipeline(started.stderr, redactor.stream(), createWriteStream(run.stderrFile)),
    ])
  } catch (error) {
    started.stop()
    await started.ended
    throw error
  }
  return started.ended
}

async function furnish(cell: Cell, agent: CommandAgent, { fixture, prompt }: Assignment): Promise<void> {
  await cell.makeFolders('task', 'run', 'bin', 'home')
  await writeFile(cell.outside('task', 'prompt.md'), prompt)
  if (fixture.logFile) await copyFile(fixture.logFile, cell.outside('task', 'failure.log'))
  for (const [name, file] of Object.entries(agent.linkedCommands)) await symlink(file, cell.outside('bin', name))

  // Launchers and `pip install --user` find their code through HOME, so the private one links to the install.
  const { home, projectRoot } = cell.host
  const underHome = agent.readable.filter((file) => isInside(file, home) && !isInside(file, projectRoot))
  for (const file of underHome.sort((a, b) => a.length - b.length)) {
    const link = cell.outside('home', path.relative(home, file))
    if (existsSync(link)) continue
    await mkdir(path.dirname(link), { recursive: true })
    await symlink(file, link)
  }
}
