import type { StreamReader } from '../adapter.js'
import { createGenericReader } from '../generic-reader.js'
import { createClaudeReader } from './claude-reader.js'
import { failure } from './cli-outcome.js'

// It stops before its first event, so these words are all there is.
const NO_KEY = /^.{0,20}API key required.*/m

/**
 * Machine mode is said to print Claude Code's events, and headless mode prints prose. Neither is documented,
 * so usage in any other common shape counts too.
 */
export function createSupatestReader(): StreamReader {
  const claude = createClaudeReader()
  const generic = createGenericReader()
  return {
    read(line) {
      generic.read(line)
      return claude.read(line)
    },
    readText: (line) => generic.readText?.(line),
    async finish(end) {
      const account = await claude.finish(end)
      const usage = account.usage ?? (await generic.finish(end)).usage
      const refusal = account.outcome.kind === 'unknown' && end.exitCode ? NO_KEY.exec(end.stderr) : null
      return { ...account, usage, outcome: refusal ? failure('auth', refusal[0]) : account.outcome }
    },
  }
}
