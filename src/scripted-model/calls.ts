import path from 'node:path'
import { shellQuote } from '../agents/command-template.js'
import { callAs, callNamed, offersTextTool, PATCH, READ, SHELL, WRITE } from './offered-tools.js'
import type { Call, Tool } from './protocols/protocol.js'
import type { ToolStep } from './steps.js'

/** Yields calls and is given the result of each. Returns false when no offered tool can do the step. */
type Calls = Generator<Call, boolean, string>

// Tools say these things only in words.
const MUST_READ_FIRST = /has not been read|must read/i
const RUNNING_SESSION = /^Process running with session ID (\d+)$/m
const RUNNING_CELL = /^Script running with cell ID (\S+)/

/** Even when every character needs quoting, a command stays under Linux's 128 KiB for one argument. */
const PIECES_FOR_ONE_COMMAND = /.{1,20000}/gsu

export function* callsFor(step: ToolStep, tools: Tool[]): Calls {
  if ('shell' in step) return yield* shell(step.shell, tools)
  if ('read' in step) return yield* read(step.read, tools)
  if ('write' in step) return yield* write(step.write, step.content, tools)
  const call = callNamed(step.tool, step.input, tools)
  yield { ...call, namespace: step.namespace ?? call.namespace }
  return true
}

function* shell(command: string, tools: Tool[]): Calls {
  const call = callAs(SHELL, { command }, tools)
  if (!call) {
    return yield* inCodeMode(
      `let result = await tools.exec_command(${JSON.stringify({ cmd: command })})
text(result)
while (result.session_id) text(result = await tools.write_stdin({ session_id: result.session_id }))`,
      tools,
    )
  }
  // Codex hands back a command that is still running, and would kill it when the script ends.
  const sessionOf = (result: string): string | undefined =>
    call.name === 'exec_command' ? RUNNING_SESSION.exec(result.split('\nOutput:')[0] ?? '')?.[1] : undefined
  let session = sessionOf(yield call)
  while (session) {
    session = sessionOf(yield callNamed('write_stdin', { session_id: Number(session), yield_time_ms: 60_000 }, tools))
  }
  return true
}

function* read(file: string, tools: Tool[]): Calls {
  const call = callAs(READ, { path: file }, tools)
  if (!call) return yield* shell(`cat -- ${shellQuote(file)}`, tools)
  yield call
  return true
}

function* write(file: string, content: string, tools: Tool[]): Calls {
  const call = callAs(WRITE, { path: file, content }, tools)
  if (!call) return (yield* writeByPatch(file, content, tools)) || (yield* writeByShell(file, content, tools))
  if (MUST_READ_FIRST.test(yield call) && (yield* read(file, tools))) yield call
  return true
}

function* writeByPatch(file: string, content: string, tools: Tool[]): Calls {
  // A patch ends every line with a plain newline, and its header is one trimmed line.
  if (!content.endsWith('\n') || content.includes('\r') || /\n|^\s|\s$/.test(file)) return false
  const lines = content.slice(0, -1).split('\n')
  const patch = ['*** Begin Patch', `*** Add File: ${file}`, ...lines.map((line) => `+${line}`), '*** End Patch'].join(
    '\n',
  )
  const call = offersTextTool('apply_patch', tools)
    ? callNamed('apply_patch', patch, tools)
    : callAs(PATCH, { patch }, tools)
  if (!call) return yield* inCodeMode(`text(await tools.apply_patch(${JSON.stringify(patch)}))`, tools)
  yield call
  return true
}

function* writeByShell(file: string, content: string, tools: Tool[]): Calls {
  for (const command of commandsThatWrite(file, content)) if (!(yield* shell(command, tools))) return false
  return true
}

function commandsThatWrite(file: string, content: string): string[] {
  const [first = '', ...rest] = content.match(PIECES_FOR_ONE_COMMAND) ?? []
  return [
    `mkdir -p -- ${shellQuote(path.posix.dirname(file))} && printf %s ${shellQuote(first)} > ${shellQuote(file)}`,
    ...rest.map((piece) => `printf %s ${shellQuote(piece)} >> ${shellQuote(file)}`),
  ]
}

/** Most of Codex's models reach their tools only through JavaScript. */
function* inCodeMode(script: string, tools: Tool[]): Calls {
  if (!offersTextTool('exec', tools)) return false
  let cell = RUNNING_CELL.exec(yield callNamed('exec', script, tools))?.[1]
  while (cell) cell = RUNNING_CELL.exec(yield callNamed('wait', { cell_id: cell, yield_time_ms: 60_000 }, tools))?.[1]
  return true
}
