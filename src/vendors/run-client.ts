import type { Access } from './vendor.js'

export type ClientResult = { kind: 'done'; stdout: string } | { kind: 'failed'; problem: string }

interface ClientOptions {
  cwd?: string
  variables?: Record<string, string>
  limitSeconds?: number
  signal?: AbortSignal
}

/** Runs a vendor's command-line client, which gets none of the user's other variables. */
export async function runClient(
  program: string,
  args: string[],
  access: Access,
  { cwd = '/', variables, limitSeconds = 0, signal }: ClientOptions,
): Promise<ClientResult> {
  // Every worker loads this file, and few need execa.
  const { execa } = await import('execa')
  const { failed, timedOut, exitCode, stdout, stderr, code } = await execa(program, args, {
    ...{ cwd, extendEnv: false, env: { ...access.system, ...variables, ...access.variables, NO_COLOR: '1' } },
    ...{ stdin: 'ignore', reject: false, timeout: limitSeconds * 1000, cancelSignal: signal },
    // Otherwise the terminal's Ctrl-C would reach it, halfway through making or releasing something.
    detached: true,
  })
  signal?.throwIfAborted()
  if (!failed) return { kind: 'done', stdout }
  if (timedOut) return { kind: 'failed', problem: `no answer within ${limitSeconds} s` }
  return { kind: 'failed', problem: stderr.trim() || stdout.trim() || (code ?? `exit status ${exitCode}`) }
}
