import { oneLine } from '../text.js'
import { Cell } from './cell.js'
import type { Host } from './host.js'
import { type LaunchOptions, launch, tailOf } from './launch.js'

export interface ProbeResult {
  /** Null when it hung. */
  exitCode: number | null
  stdout: string
  /** Absent when it exited with 0. */
  problem?: string
}

/** Runs a short command where agents and tests will run, by default without a network. */
export async function probe(
  host: Host,
  command: string[],
  readable: string[] = [],
  { network = 'none', deadlineMs = 30_000 }: Partial<Pick<LaunchOptions, 'network' | 'deadlineMs'>> = {},
): Promise<ProbeResult> {
  const cell = await Cell.create(host)
  try {
    const { signal } = new AbortController()
    const started = await launch(cell, {
      command,
      variables: {},
      readable,
      network,
      deadlineMs,
      signal,
    })
    started.report.resume()
    const [ending, stdout, errors] = await Promise.all([
      started.ended,
      tailOf(started.stdout),
      tailOf(started.stderr, 300),
    ])
    if (ending.kind !== 'exited') return { exitCode: null, stdout, problem: 'it hung' }
    const { exitCode } = ending
    return { exitCode, stdout, problem: exitCode === 0 ? undefined : oneLine(errors) || `exit status ${exitCode}` }
  } finally {
    await cell.remove()
  }
}
