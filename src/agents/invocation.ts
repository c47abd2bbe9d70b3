import type { Fixture } from '../catalog/fixture.js'
import type { HuntTools, Launch } from './adapter.js'
import type { CommandAgent } from './agent.js'
import { fillTemplate } from './command-template.js'
import type { Profile } from './profile.js'

/** What one trial asks of an agent. */
export interface Assignment {
  fixture: Pick<Fixture, 'task' | 'mode' | 'difficulty' | 'logFile'>
  prompt: string
  seed: number
  maxIterations: number
  hunt?: HuntTools
}

/** Where things are, as the agent sees them. */
export interface Places {
  workspace: string
  home: string
  runDir: string
  taskDir: string
  sealed: boolean
}

export interface Invocation extends Required<Omit<Launch, 'arguments'>> {
  command: string[]
}

/** For showing and measuring a command before its folders exist. */
export function placesUnder(root: string): Places {
  return {
    workspace: `${root}/project`,
    home: `${root}/home`,
    runDir: `${root}/run`,
    taskDir: `${root}/task`,
    sealed: true,
  }
}

/** A command of the user's replaces an adapter's command and input, and keeps the rest of its set-up. */
export function invocationOf(
  agent: CommandAgent,
  { adapter, setup }: Profile,
  assignment: Assignment,
  places: Places,
): Invocation {
  const { fixture, prompt, seed, maxIterations } = assignment
  const { workspace, runDir, taskDir } = places
  const promptFile = `${taskDir}/prompt.md`
  const logFile = fixture.logFile && `${taskDir}/failure.log`
  const request = {
    ...setup,
    ...places,
    prompt,
    promptFile,
    logFile,
    maxIterations,
    mode: fixture.mode,
    credential: agent.credential,
    hunt: assignment.hunt,
  }
  const launch = adapter?.launch?.(request)
  const setUp = { variables: launch?.variables ?? {}, homeFiles: launch?.homeFiles ?? {} }
  if (launch && agent.template === undefined) {
    return { ...setUp, command: [agent.binary ?? '', ...launch.arguments], input: launch.input ?? prompt }
  }

  const line = fillTemplate(agent.template ?? '', {
    prompt,
    prompt_file: promptFile,
    task: fixture.task,
    cwd: workspace,
    repo: workspace,
    runDir,
    logs_file: logFile ?? '',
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
    project_id: setup.supatest.projectId ?? '',
  })
  return { ...setUp, command: ['/bin/sh', '-c', line], input: prompt }
}
