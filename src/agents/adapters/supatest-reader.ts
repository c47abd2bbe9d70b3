import type { StreamReader } from '../adapter.js'
import { createGenericReader } from '../generic-reader.js'
import { createClaudeReader } from './claude-reader.js'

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
      return { ...account, usage: account.usage ?? (await generic.finish(end)).usage }
    },
  }
}
