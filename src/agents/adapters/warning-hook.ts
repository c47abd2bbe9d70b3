import type { HuntTools } from '../adapter.js'
import { shellQuote } from '../command-template.js'

/**
 * Codex, Claude Code and Gemini CLI read no input while they work, but they show the model what a hook prints after
 * a tool call, and share one format for it. The warning is our own text, and needs no escaping.
 */
export function warningHooks({ warningFile }: HuntTools, ...events: string[]): object {
  const file = shellQuote(warningFile)
  const hooks = events.map((event) => {
    const reply = JSON.stringify({ hookSpecificOutput: { hookEventName: event, additionalContext: '%s' } })
    const command = `if [ -f ${file} ]; then printf ${shellQuote(reply)} "$(cat ${file})"; fi`
    return [event, [{ hooks: [{ type: 'command', command }] }]]
  })
  return Object.fromEntries(hooks)
}
