import { z } from 'zod'
import type { StreamReader } from '../adapter.js'
import { createClaudeReader } from '../adapters/claude-reader.js'
import { createCodexReader } from '../adapters/codex-reader.js'
import { createCursorReader } from '../adapters/cursor-reader.js'
import { createGeminiReader } from '../adapters/gemini-reader.js'
import { createOpencodeReader } from '../adapters/opencode-reader.js'

const session = z.object({ session_id: z.string() })
const init = session.extend({ type: z.literal('system'), subtype: z.literal('init') })
const opencode = z.object({ sessionID: z.string(), timestamp: z.number() })

const OPENINGS: [z.ZodType, () => StreamReader][] = [
  [z.object({ type: z.literal('thread.started'), thread_id: z.string() }), createCodexReader],
  [init.extend({ tools: z.array(z.string()) }), createClaudeReader],
  [init.extend({ apiKeySource: z.string(), permissionMode: z.string() }), createCursorReader],
  // With `--output-format json`, the result is all that it prints.
  [session.extend({ type: z.literal('result'), modelUsage: z.object({}) }), createClaudeReader],
  [session.extend({ type: z.literal('init'), timestamp: z.string(), model: z.string() }), createGeminiReader],
  [opencode.extend({ type: z.literal(['step_start', 'error']) }), createOpencodeReader],
]

/** The reader of the CLI whose stream opens with this line. */
export function readerOpenedBy(line: Record<string, unknown>): StreamReader | undefined {
  return OPENINGS.find(([opening]) => opening.safeParse(line).success)?.[1]()
}
