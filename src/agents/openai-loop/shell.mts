import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import type { Socket } from 'node:net'
import { constants } from 'node:os'
import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import type { ToolResult } from './events.mjs'

const SHELL = existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh'
const KEPT_AT_EACH_END = 8000
const DRAIN_MS = 200

export async function runCommand(command: string, seconds: number): Promise<ToolResult> {
  // A group of its own, so that a timeout ends the command's children too.
  const child = spawn(SHELL, ['-c', command], { stdio: ['ignore', 'pipe', 'pipe'], detached: true })
  const output = new BoundedText()
  const pipes = [child.stdout, child.stderr] as Socket[]
  for (const pipe of pipes) pipe.setEncoding('utf8').on('data', (text: string) => output.add(text))
  const closed = new Promise((resolve) => child.once('close', resolve))
  await once(child, 'spawn')

  let timedOut = false
  const timer = setTimeout(() => {
    timedOut = true
    process.kill(-(child.pid as number), 'SIGKILL')
  }, seconds * 1000)
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals]
  clearTimeout(timer)

  // A background process holds the pipes open. They stay open here too, or its next write would kill it.
  await Promise.race([closed, sleep(DRAIN_MS).then(() => setImmediate())])
  for (const pipe of pipes) pipe.unref()

  const exitCode = code ?? 128 + constants.signals[signal]
  const note = timedOut ? `\n[Stopped after ${seconds} s.]` : ''
  return { status: exitCode === 0 ? 'ok' : 'error', exitCode, output: `${output}${note}` }
}

/** Keeps the start and the end, where a test run has its first error and its summary. */
class BoundedText {
  private start = ''
  private end = ''
  private length = 0

  add(text: string): void {
    const room = KEPT_AT_EACH_END - this.start.length
    this.start += text.slice(0, room)
    this.end = (this.end + text.slice(room)).slice(-KEPT_AT_EACH_END)
    this.length += text.length
  }

  toString(): string {
    const dropped = this.length - this.start.length - this.end.length
    const text = this.start + (dropped > 0 ? `\n[${dropped} characters left out]\n` : '') + this.end
    // Half of a surrogate pair is not valid in a request.
    return text.replace(/\p{Surrogate}/gu, '')
  }
}
