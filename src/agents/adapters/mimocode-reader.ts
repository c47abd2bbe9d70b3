import { z } from 'zod'
import type { StreamReader } from '../adapter.js'
import type { AgentEvent } from '../events.js'
import { createOpencodeReader } from './opencode-reader.js'
import { filesUnder } from './session-files.js'

/** `MIMOCODE_HOME`, inside the private HOME. */
export const MIMOCODE_HOME = '.mimocode-home'

/** What OpenCode calls the same tool. Here `task` is a to-do list, not a sub-agent. */
const OPENCODE_NAMES = new Map([
  ['actor', 'task'],
  ['workflow', 'task'],
  ['task', 'todowrite'],
  ['exec_command', 'bash'],
  ['notebook_edit', 'edit'],
])

const partSchema = z.looseObject({
  tool: z.string(),
  state: z.looseObject({
    input: z.record(z.string(), z.unknown()).catch({}),
    metadata: z.looseObject({ sub_parts: z.array(z.unknown()).optional() }).optional(),
  }),
})

/** MiMoCode is a fork of OpenCode, with its stream and some tools of its own. */
export function createMimocodeReader(): StreamReader {
  const opencode = createOpencodeReader()

  const readTool = (part: unknown): AgentEvent[] => {
    const { tool, state, ...rest } = partSchema.parse(part)
    const input = { patchText: state.input.patch_text, ...state.input }
    const translated = { ...rest, tool: OPENCODE_NAMES.get(tool) ?? tool, state: { ...state, input } }
    const events = opencode
      .read({ type: 'tool_use', part: translated })
      .map((event) => (event.type === 'tool-call' ? { ...event, name: tool, input: state.input } : event))
    // The `exec` tool runs a script, whose own commands and edits are listed only inside it.
    return [...events, ...(state.metadata?.sub_parts ?? []).flatMap(readTool)]
  }

  return {
    read: (line) => (line.type === 'tool_use' ? readTool(line.part) : opencode.read(line)),
    async finish(end) {
      const account = await opencode.finish(end)
      if (!account.usage || !(await wroteCheckpoint(end.home))) return account
      return { ...account, usage: { ...account.usage, partial: true } }
    },
  }
}

/** In a long session a hidden sub-agent writes checkpoints, and its tokens are never printed. */
async function wroteCheckpoint(home: string): Promise<boolean> {
  const files = await filesUnder(home, `${MIMOCODE_HOME}/data/memory/sessions`)
  return files.some((file) => file.endsWith('/checkpoint.md'))
}
