import type { RequestListener } from 'node:http'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { type CallToolResult, createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { packageVersion } from '../version.js'
import { MOST_FINDINGS } from './findings.js'
import { type Inbox, LARGEST_FINDING_BYTES } from './inbox.js'

const text = z.string().max(10_000)
const id = z
  .string()
  .regex(/^\w[\w.-]{0,99}$/)
  .describe('A short name of your choice, such as cart-total-stale')

const submitSchema = z.object({
  id,
  bug: z.object({ name: text.min(1), summary: text, expected: text, actual: text, reproSteps: z.array(text).max(100) }),
  reproduction: z
    .string()
    .max(LARGEST_FINDING_BYTES)
    .optional()
    .describe(
      'The source or the path of a Playwright test, where the brief asks for one. Default: findings/<id>.spec.ts.',
    ),
})

const notes = z.array(z.string().max(1000)).max(100).default([])

/** The MCP server through which an agent files findings. Each reply ends with `timeLeft()`. */
export function findingTools(inbox: Inbox, timeLeft: () => string): RequestListener {
  const reply = (isDone: boolean, done: string, refused = ''): CallToolResult => ({
    content: [{ type: 'text', text: `${isDone ? done : refused} ${timeLeft()}`.trim() }],
    isError: !isDone,
  })
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'findings', version: packageVersion() })
    server.registerTool(
      'submit_bug',
      { description: 'Saves a finding. The same id replaces it.', inputSchema: submitSchema },
      async ({ id, bug, reproduction }) =>
        reply(
          await inbox.submit(id, bug, reproduction),
          `Saved ${id}.`,
          `Not saved: a hunt takes at most ${MOST_FINDINGS} findings.`,
        ),
    )
    server.registerTool(
      'remove_bug',
      { description: 'Withdraws a finding.', inputSchema: z.object({ id }) },
      async ({ id }) => reply(await inbox.remove(id), `Removed ${id}.`, `There is no finding ${id}.`),
    )
    server.registerTool(
      'record_coverage',
      {
        description: 'Notes what you explored, and what you could not. It is not graded.',
        inputSchema: z.object({ areasExplored: notes, limitations: notes }),
      },
      async (coverage) => {
        await inbox.recordCoverage(coverage)
        return reply(true, 'Noted.')
      },
    )
    return server
  })
  return toNodeHandler(handler)
}
