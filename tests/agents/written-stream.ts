import path from 'node:path'
import { readStream } from '../../src/agents/read-stream.js'
import { temporaryFolder } from '../support/project.js'

/** Reads a stream written for a test. `files` go in a folder that holds `run/` and `home/`. */
export async function readWritten(reader, lines, { exitCode = 0, stderr = '', files = {} } = {}) {
  const text = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n')
  const dir = temporaryFolder({ stdout: text, ...files })
  const end = { exitCode, stderr, home: path.join(dir, 'home'), runDir: path.join(dir, 'run') }
  const events = []
  const reading = await readStream(path.join(dir, 'stdout'), reader, end, (event) => void events.push(event))
  return { ...reading, events }
}

export function buckets(inputTokens, cachedInputTokens, cacheCreationInputTokens, outputTokens) {
  return { inputTokens, cachedInputTokens, cacheCreationInputTokens, outputTokens }
}

export function launchRequest(overrides = {}) {
  return {
    prompt: 'Fix the "cart" test.',
    promptFile: '/task/prompt.md',
    mode: 'fix' as const,
    maxIterations: 75,
    workspace: '/project',
    home: '/home/agent',
    runDir: '/run',
    sealed: true,
    allowWeb: false,
    supatest: { projectId: 'bench', machineMode: true, telemetry: true },
    userHome: '/home/me',
    userVariables: {},
    ...overrides,
  }
}

export function flagValue(args, flag) {
  return args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined
}
