import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import type { Account, StreamEnd, StreamReader } from '../adapter.js'
import type { AgentEvent, AgentOutcome, OutageCause, ToolCall, Usage } from '../events.js'
import { failure } from './cli-outcome.js'
import { toolCall, toolKinds } from './cli-tools.js'
import { tokenCount, toUsage } from './cli-usage.js'

const KINDS = toolKinds({
  shell: ['shell'],
  read: ['read'],
  write: ['write', 'edit', 'delete'],
  search: ['grep', 'glob', 'ls', 'semSearch'],
  web: ['webSearch', 'webFetch'],
  ask: ['askQuestion'],
  subagent: ['task'],
})

// A failed request gives no event, only a line on standard error. Commands' output never goes there.
const ERROR_LINE = /^\W*(?:\w*Error|Warning): /
const CAUSES: [RegExp, OutageCause][] = [
  [/authentication required|not authenticated|API key is invalid|\[unauthenticated\]/i, 'auth'],
  [/hit your usage limit/i, 'quota'],
  [/\[resource_exhausted\]/, 'rate-limit'],
  [/\[unavailable\]/, 'overload'],
  [/\bRetriableError: /, 'network'],
]

const MAX_THOUGHT_CHARS = 1_000_000

const record = z.record(z.string(), z.unknown())
const assistantSchema = z.object({
  message: z.object({ content: z.array(z.object({ text: z.string().optional() })) }),
})
const callSchema = z.object({ subtype: z.string(), call_id: z.string(), tool_call: record })
const toolSchema = z.object({ args: record.default({}), result: record.nullish() })
const functionSchema = toolSchema.extend({ name: z.string(), arguments: z.unknown().optional() })
const mcpSchema = z.object({ providerIdentifier: z.string().default('mcp'), toolName: z.string() })
const detailSchema = z
  .object({
    exitCode: z.int().optional(),
    isError: z.boolean().optional(),
    stdout: z.string().optional(),
    stderr: z.string().optional(),
  })
  .catch({})
const resultSchema = z.object({
  is_error: z.boolean().optional(),
  result: z.string().optional(),
  usage: z
    .object({
      inputTokens: tokenCount,
      outputTokens: tokenCount,
      cacheReadTokens: tokenCount.default(0),
      cacheWriteTokens: tokenCount.default(0),
    })
    .optional()
    .catch(undefined),
})

export function createCursorReader(): StreamReader {
  return new CursorReader()
}

class CursorReader implements StreamReader {
  readonly #running = new Set<string>()
  #outcome: AgentOutcome | undefined
  #usage: Usage | null = null
  #model: string | undefined
  #thought = ''
  #spoke = false
  #usedSubagent = false

  read(line: Record<string, unknown>): AgentEvent[] {
    if (line.type === 'thinking' && line.subtype === 'delta') {
      if (this.#thought.length < MAX_THOUGHT_CHARS) this.#thought += z.string().parse(line.text)
      return []
    }
    const events = this.#translate(line)
    return [...this.#takeThought(), ...events]
  }

  finish(end: StreamEnd): Account {
    const outcome = this.#outcome ?? (end.exitCode === 0 ? undefined : outageIn(end.stderr)) ?? { kind: 'unknown' }
    return { outcome, usage: this.#usage, model: this.#model, events: this.#takeThought() }
  }

  #translate(line: Record<string, unknown>): AgentEvent[] {
    if (line.type === 'tool_call') return this.#readCall(callSchema.parse(line))
    if (line.type === 'result') return this.#readResult(resultSchema.parse(line))
    if (line.type === 'system' && line.subtype === 'init') this.#model = z.string().optional().parse(line.model)
    if (line.type !== 'assistant') return []
    const text = assistantSchema
      .parse(line)
      .message.content.map((block) => block.text)
      .join('')
    if (!text.trim()) return []
    this.#spoke = true
    return [{ type: 'message', text }]
  }

  #takeThought(): AgentEvent[] {
    const text = this.#thought
    this.#thought = ''
    return text ? [{ type: 'reasoning', text }] : []
  }

  #readCall({ subtype, call_id: id, tool_call }: z.infer<typeof callSchema>): AgentEvent[] {
    if (subtype !== 'started' && subtype !== 'completed') return []
    const { call, result } = toolIn(id, tool_call)
    if (call.kind === 'subagent') this.#usedSubagent = true
    const calls = this.#running.has(id) ? [] : [call]
    if (subtype === 'started') {
      this.#running.add(id)
      return calls
    }
    this.#running.delete(id)
    return [...calls, resultOf(id, result ?? {})]
  }

  #readResult({ is_error, result, usage }: z.infer<typeof resultSchema>): AgentEvent[] {
    if (usage) {
      const tokens = {
        inputTokens: usage.inputTokens,
        cachedInputTokens: usage.cacheReadTokens,
        cacheCreationInputTokens: usage.cacheWriteTokens,
        outputTokens: usage.outputTokens,
      }
      // Nothing says whether the total covers sub-agents.
      this.#usage = toUsage(tokens, { partial: this.#usedSubagent })
    }
    this.#outcome = is_error ? (outageIn(result ?? '') ?? failure(undefined, result || 'error')) : { kind: 'completed' }
    // The result's text is every message joined, so the last message is the better answer.
    return result && !is_error && !this.#spoke ? [{ type: 'message', text: result }] : []
  }
}

/** The tool is named by a key such as `shellToolCall`, among others that say nothing of it. */
function toolIn(id: string, fields: Record<string, unknown>): { call: ToolCall; result?: object | null } {
  const key = Object.keys(fields).find((name) => name.endsWith('ToolCall'))
  if (!key) {
    const { name, arguments: given, result } = functionSchema.parse(fields.function)
    return { call: toolCall(KINDS, id, name, { arguments: given }), result }
  }
  const { args, result } = toolSchema.parse(fields[key])
  const mcp = key === 'mcpToolCall' ? mcpSchema.safeParse(args).data : undefined
  const name = mcp ? `${mcp.providerIdentifier}-${mcp.toolName}` : key.slice(0, -'ToolCall'.length)
  const call = toolCall(KINDS, id, name, args)
  if (call.paths && typeof args.path === 'string') call.paths = [args.path]
  return { call, result }
}

/** The verdict is a key too: `success`, `failure`, `rejected`, `writePermissionDenied` and more. */
function resultOf(id: string, result: object): AgentEvent {
  const [verdict, detail] = Object.entries(result).find(([, value]) => typeof value === 'object') ?? []
  if (!verdict) return { type: 'tool-result', id, status: 'unknown' }
  const { exitCode, isError, stdout, stderr } = detailSchema.parse(detail)
  const output = (stdout ?? stderr) === undefined ? JSON.stringify(detail) : `${stdout ?? ''}${stderr ?? ''}`
  const failed = verdict !== 'success' || isError || exitCode
  const status = /rejected|denied/i.test(verdict) ? 'denied' : failed ? 'error' : 'ok'
  return { type: 'tool-result', id, status, exitCode, output }
}

function outageIn(text: string): AgentOutcome | undefined {
  const message = stripVTControlCharacters(text)
    .split('\n')
    .findLast((line) => ERROR_LINE.test(line))
    ?.trim()
  const cause = message && CAUSES.find(([words]) => words.test(message))?.[1]
  return cause ? failure(cause, message) : undefined
}
