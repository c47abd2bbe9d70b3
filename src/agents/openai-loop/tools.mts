import type { ChatCompletionFunctionTool } from 'openai/resources/chat/completions'
import { z } from 'zod'
import type { ToolResult } from './events.mjs'
import { readPart, write } from './files.mjs'
import { runCommand } from './shell.mjs'

const DEFAULT_SECONDS = 120
const MAX_SECONDS = 600

interface Tool {
  definition: ChatCompletionFunctionTool
  run(input: unknown): Promise<ToolResult>
}

const path = z.string().describe('Relative to the project folder, or absolute')

const TOOLS = [
  defineTool(
    'shell',
    'Run a command in a new shell in the project folder. Long output loses its middle. End a command with & to leave it running.',
    z.object({
      command: z.string(),
      timeout_seconds: z.number().optional().describe(`Default ${DEFAULT_SECONDS}, at most ${MAX_SECONDS}`),
    }),
    ({ command, timeout_seconds: seconds = 0 }) =>
      runCommand(command, seconds > 0 ? Math.min(seconds, MAX_SECONDS) : DEFAULT_SECONDS),
  ),
  defineTool(
    'read',
    'Read a text file. A long file comes in parts.',
    z.object({ path, offset: z.number().optional().describe('The byte to start at') }),
    async ({ path, offset = 0 }) => ({ status: 'ok', output: await readPart(path, Math.max(0, Math.floor(offset))) }),
  ),
  defineTool(
    'write',
    'Create or replace a file, and the folders that it needs.',
    z.object({ path, content: z.string() }),
    async ({ path, content }) => {
      await write(path, content)
      return { status: 'ok', output: `Wrote ${path}.` }
    },
  ),
]

export const TOOL_DEFINITIONS: ChatCompletionFunctionTool[] = TOOLS.map(({ definition }) => definition)

/** Never throws: a mistake goes back to the model, which may correct it. */
export async function runTool(name: string, input: Record<string, unknown> | undefined): Promise<ToolResult> {
  const failed = (output: string): ToolResult => ({ status: 'error', output: `Error: ${output}` })
  const tool = TOOLS.find(({ definition }) => definition.function.name === name)
  if (!tool)
    return failed(`there is no tool "${name}". Use ${TOOL_DEFINITIONS.map((each) => each.function.name).join(', ')}.`)
  if (!input) return failed('the arguments were not a valid JSON object.')
  try {
    // Models often send null for an argument that they mean to leave out.
    return await tool.run(Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)))
  } catch (error) {
    return failed(
      error instanceof z.ZodError ? `wrong arguments.\n${z.prettifyError(error)}` : (error as Error).message,
    )
  }
}

function defineTool<Schema extends z.ZodObject>(
  name: string,
  description: string,
  schema: Schema,
  run: (input: z.output<Schema>) => Promise<ToolResult>,
): Tool {
  const { type, properties, required } = z.toJSONSchema(schema)
  return {
    definition: { type: 'function', function: { name, description, parameters: { type, properties, required } } },
    run: (input) => run(schema.parse(input)),
  }
}
