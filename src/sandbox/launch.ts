import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp } from 'node:fs/promises'
import path from 'node:path'
import { type Duplex, PassThrough, type Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { finished } from 'node:stream/promises'
import { setTimeout as delay } from 'node:timers/promises'
import { z } from 'zod'
import { hasCode } from '../errors.js'
import { compiledScript } from '../paths.js'
import { bwrapArguments, type Confinement, INFO_FD } from './bwrap.js'
import type { Cell } from './cell.js'
import { reopenableStdio } from './stdio.js'

export interface LaunchOptions extends Confinement {
  command: string[]
  variables: Record<string, string>
  input?: string
  deadlineMs?: number
  signal: AbortSignal
}

export type Ending = { durationMs: number } & ({ kind: 'exited'; exitCode: number } | { kind: 'timed-out' | 'stopped' })

export interface Launched {
  stdout: Readable
  stderr: Readable
  /** What the command writes to descriptor 3, which its own children do not inherit. */
  report: Readable
  /** Settles when no process of the tree is left. */
  ended: Promise<Ending>
  stop(): void
}

/** Time between SIGTERM and SIGKILL, for a CLI to flush its logs. */
const GRACE_MS = 2000

/** Starts a command in a cell, sealed where the machine allows. The caller must read all three streams. */
export async function launch(cell: Cell, options: LaunchOptions): Promise<Launched> {
  await cell.makeFolders('home', 'tmp')
  options.signal.throwIfAborted()
  const { seal } = cell.host
  const [program, args] =
    seal.kind === 'bwrap'
      ? [seal.binary, bwrapArguments(cell, options, options.command)]
      : [process.execPath, [compiledScript('sandbox/supervisor.js'), ...options.command]]

  const { input } = options
  const stdio =
    input !== undefined && process.platform === 'linux'
      ? await reopenableStdio(await mkdtemp(cell.outside('stdio')), input)
      : undefined

  const startedAt = performance.now()
  const child = spawn(program, args, {
    cwd: cell.outside('project'),
    env: { ...baseVariables(cell), ...options.variables },
    stdio: [...(stdio?.forChild ?? (['pipe', 'pipe', 'pipe'] as const)), 'pipe', 'pipe'],
    detached: true,
  })
  stdio?.release()
  await once(child, 'spawn')
  const exit = once(child, 'exit') as Promise<[number | null]>
  const control = child.stdio[INFO_FD] as Duplex
  const send = seal.kind === 'bwrap' ? signalSandbox(child, control) : signalSupervisor(child, control)
  // A command need not read its input.
  child.stdin?.on('error', () => {}).end(input)

  let cutShort: 'timed-out' | 'stopped' | undefined
  const timers: NodeJS.Timeout[] = []
  const cut = (why: 'timed-out' | 'stopped'): void => {
    if (cutShort || child.exitCode !== null || child.signalCode !== null) return
    cutShort = why
    send('SIGTERM')
    timers.push(setTimeout(send, GRACE_MS, 'SIGKILL'))
  }
  const stop = (): void => cut('stopped')
  if (options.deadlineMs !== undefined) timers.push(setTimeout(cut, options.deadlineMs, 'timed-out'))
  options.signal.addEventListener('abort', stop)
  if (options.signal.aborted) stop()

  const ended = exit.then(([exitCode]): Ending => {
    for (const timer of timers) clearTimeout(timer)
    options.signal.removeEventListener('abort', stop)
    control.destroy()
    const durationMs = Math.round(performance.now() - startedAt)
    return cutShort ? { kind: cutShort, durationMs } : { kind: 'exited', exitCode: exitCode ?? 137, durationMs }
  })
  const output = (fd: number, own?: Readable): Readable => endingWith(ended, own ?? (child.stdio[fd] as Readable))
  return { stdout: output(1, stdio?.stdout), stderr: output(2, stdio?.stderr), report: output(3), ended, stop }
}

function baseVariables(cell: Cell): Record<string, string> {
  return {
    ...cell.host.variables,
    PATH: [cell.inside('bin'), cell.inside('node_modules', '.bin'), ...cell.host.path].join(path.delimiter),
    HOME: cell.inside('home'),
    TMPDIR: cell.inside('tmp'),
    NO_COLOR: '1',
    npm_config_update_notifier: 'false',
  }
}

type Send = (signal: 'SIGTERM' | 'SIGKILL') => void

/** A signal to bubblewrap itself would give the command no chance to exit cleanly, so its group gets it. */
function signalSandbox(child: ChildProcess, info: Readable): Send {
  const firstPid = text(info).then(
    (json) => z.object({ 'child-pid': z.int().min(2) }).parse(JSON.parse(json))['child-pid'],
  )
  firstPid.catch(() => {})
  return (signal) =>
    void firstPid.then((pid) => process.kill(-pid, signal)).catch(() => signal === 'SIGKILL' && child.kill(signal))
}

function signalSupervisor(child: ChildProcess, lifeline: Duplex): Send {
  lifeline.on('error', () => {})
  return (signal) => void (signal === 'SIGTERM' ? child.kill(signal) : lifeline.destroy())
}

/** Unsealed, a process that got away could hold a pipe open for ever. */
function endingWith(ended: Promise<unknown>, source: Readable): Readable {
  const output = source.pipe(new PassThrough())
  source.on('error', (error) => (hasCode(error, 'ECONNRESET') ? output.end() : output.destroy(error)))
  void ended
    .then(() => Promise.race([finished(source, { writable: false }), delay(5000, undefined, { ref: false })]))
    .catch(() => {})
    .then(() => {
      source.destroy()
      if (!output.writableEnded) output.end()
    })
  return output
}

/** Reads a stream to its end, keeping only the last of it. */
export async function tailOf(stream: Readable, characters = 2000): Promise<string> {
  let tail = ''
  for await (const chunk of stream.setEncoding('utf8')) tail = (tail + chunk).slice(-characters)
  return tail
}
