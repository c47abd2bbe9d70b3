import type { Vitest } from 'vitest/node'
import { FLAGS_VARIABLE } from '../config/sources.js'

export const INTERRUPTED_EXIT_CODE = 130

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** npm and npx pass on a Ctrl-C that the terminal has already delivered, so one press can arrive twice. */
const ECHO_MS = 1500

const PARENT_AT_START = process.ppid

function ignore(): void {}

/**
 * Turns Ctrl-C into an orderly cancel while evals run, and gives a function that undoes this.
 * Vitest's own listener exits at once, before any trial or report could be stored.
 */
export function cancelOnSignals(vitest: Vitest): () => void {
  let firstSignalAt: number | undefined
  async function interrupt(): Promise<void> {
    if (firstSignalAt !== undefined) {
      if (performance.now() - firstSignalAt > ECHO_MS) process.exit(INTERRUPTED_EXIT_CODE)
      return
    }
    firstSignalAt = performance.now()
    await vitest.cancelCurrentRun('keyboard-input')
    if (vitest.config.watch) await vitest.exit(true)
  }

  // A closed terminal or pipe must not cost a run its reports.
  for (const stream of [process.stdout, process.stderr])
    if (!stream.listeners('error').includes(ignore)) stream.on('error', ignore)

  const displaced = SIGNALS.map((signal) => ({ signal, listeners: process.rawListeners(signal) }))
  for (const signal of SIGNALS) process.on(signal, interrupt)
  for (const { signal, listeners } of displaced)
    for (const listener of listeners) process.off(signal, listener as () => void)

  // Nobody would see a run go on spending after `qa-bench`, which started it, was killed.
  const orphanWatch = setInterval(() => {
    if (FLAGS_VARIABLE in process.env && process.ppid !== PARENT_AT_START && firstSignalAt === undefined)
      void interrupt()
  }, 250).unref()

  return () => {
    clearInterval(orphanWatch)
    if (firstSignalAt !== undefined) return
    for (const { signal, listeners } of displaced) {
      for (const listener of listeners) process.on(signal, listener as () => void)
      process.off(signal, interrupt)
    }
  }
}
