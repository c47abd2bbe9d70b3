import { z } from 'zod'
import type { Account, StreamReader } from '../adapter.js'
import { type AgentEvent, type AgentOutcome, type OutageCause, outageOfStatus } from '../events.js'
import { ClaudeUsage, messageUsageSchema, resultUsageSchema } from './claude-usage.js'
import { failure } from './cli-outcome.js'
import { toolCall, toolKinds } from './cli-tools.js'

const KINDS = toolKinds({
  shell: ['Bash', 'PowerShell', 'Monitor'],
  read: ['Read'],
  write: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'],
  search: ['Grep', 'Glob', 'LS'],
  web: ['WebSearch', 'WebFetch'],
  ask: ['AskUserQuestion'],
  subagent: ['Agent', 'Task'],
})

/** For the API errors that come without an HTTP status. */
const CAUSE_OF_ERROR = new Map<string | null | undefined, OutageCause>([
  ['authentication_failed', 'auth'],
  ['oauth_org_not_allowed', 'auth'],
  ['billing_error', 'quota'],
  ['rate_limit', 'rate-limit'],
  ['overloaded', 'overload'],
  ['server_error', 'overload'],
  ['unknown', 'network'],
])

const contentSchema = z.union([
  z.string().transform((text) => [{ type: 'text', text }]),
  z.array(z.looseObject({ type: z.string(), text: z.string().optional() })),
])
const toolUseSchema = z.object({ id: z.string(), name: z.string(), input: z.record(z.string(), z.unknown()) })
const toolResultSchema = z.object({
  tool_use_id: z.string(),
  content: contentSchema.nullish(),
  is_error: z.boolean().nullish(),
})
const assistantSchema = z.object({
  message: z.object({
    id: z.string().optional(),
    model: z.string().optional(),
    content: contentSchema,
    usage: messageUsageSchema.nullish(),
  }),
  error: z.string().nullish(),
})
const userSchema = z.object({
  message: z.object({ content: contentSchema }),
  tool_result_meta: z
    .array(z.object({ id: z.string(), permission_decision: z.object({ decision: z.string() }).optional() }))
    .nullish(),
})
const streamEventSchema = z.object({
  api_message_id: z.string().optional(),
  event: z.object({
    message: z.object({ id: z.string(), usage: messageUsageSchema.optional() }).optional(),
    usage: messageUsageSchema.optional(),
  }),
})
const retrySchema = z.object({ error_status: z.number().nullish(), error: z.string().default('unknown') })
const rateLimitSchema = z.object({ rate_limit_info: z.object({ status: z.string() }) })
const resultSchema = resultUsageSchema.extend({
  subtype: z.string().optional(),
  is_error: z.boolean().optional(),
  api_error_status: z.number().nullish(),
  result: z.string().nullish(),
  errors: z.array(z.string()).optional(),
})

type Block = z.infer<typeof contentSchema>[number]

export function createClaudeReader(): StreamReader {
  return new ClaudeReader()
}

class ClaudeReader implements StreamReader {
  readonly #usage = new ClaudeUsage()
  #outcome: AgentOutcome = { kind: 'unknown' }
  #model: string | undefined
  #lines = 0
  #lastReply: { main?: string; nested?: string } = {}
  #streamingReply: string | undefined
  #lastMessage: string | undefined
  #apiError: string | undefined
  #planExhausted = false
  #usedSubagent = false

  read(line: Record<string, unknown>): AgentEvent[] {
    this.#lines++
    const nested = typeof line.parent_tool_use_id === 'string'
    const events = this.#translate(line, nested)
    return nested ? events.map((event) => ({ ...event, nested })) : events
  }

  finish(): Account {
    const usage = this.#usage.total({ usedSubagent: this.#usedSubagent })
    return { outcome: this.#outcome, usage, model: this.#model }
  }

  #translate(line: Record<string, unknown>, nested: boolean): AgentEvent[] {
    if (line.type === 'assistant') return this.#readAssistant(assistantSchema.parse(line), nested)
    if (line.type === 'user') return toolResultsOf(userSchema.parse(line))
    if (line.type === 'result') return this.#readResult(resultSchema.parse(line))
    if (line.type === 'stream_event') this.#readStreamEvent(streamEventSchema.parse(line))
    if (line.type === 'rate_limit_event') {
      this.#planExhausted = rateLimitSchema.parse(line).rate_limit_info.status === 'rejected'
    }
    if (line.type === 'system' && line.subtype === 'init') this.#model = z.string().optional().parse(line.model)
    if (line.type === 'system' && line.subtype === 'api_retry') this.#readRetry(retrySchema.parse(line))
    return []
  }

  #readAssistant({ message, error }: z.infer<typeof assistantSchema>, nested: boolean): AgentEvent[] {
    // The CLI words an API error as a reply, which is not the agent's answer.
    if (error || message.model === '<synthetic>') {
      if (!nested) this.#apiError = error ?? undefined
      return []
    }
    const events = message.content.flatMap(eventsOfBlock)
    const id = message.id ?? `line-${this.#lines}`
    const speaker = nested ? 'nested' : 'main'
    if (this.#lastReply[speaker] !== id) events.unshift({ type: 'turn' })
    this.#lastReply[speaker] = id
    if (message.usage) this.#usage.addReply(id, message.usage)
    if (!nested) this.#model ??= message.model
    for (const event of events) {
      if (event.type === 'message' && !nested) this.#lastMessage = event.text
      if (event.type === 'tool-call' && event.kind === 'subagent') this.#usedSubagent = true
    }
    this.#noteProviderAnswered()
    return events
  }

  #readStreamEvent({ event, api_message_id }: z.infer<typeof streamEventSchema>): void {
    if (event.message) {
      this.#streamingReply = event.message.id
      this.#noteProviderAnswered()
    }
    const id = event.message?.id ?? api_message_id ?? this.#streamingReply
    const usage = event.message?.usage ?? event.usage
    if (id && usage) this.#usage.addReply(id, usage)
  }

  #noteProviderAnswered(): void {
    this.#outcome = { kind: 'unknown' }
    this.#apiError = undefined
  }

  #readRetry({ error_status: status, error }: z.infer<typeof retrySchema>): void {
    const cause = status ? this.#causeOf(status, error, '') : 'network'
    if (cause) this.#outcome = failure(cause, `Still retrying after ${status ?? 'no answer'} (${error})`)
  }

  #readResult(result: z.infer<typeof resultSchema>): AgentEvent[] {
    this.#usage.addResult(result)
    if (result.subtype === 'error_max_turns') this.#outcome = { kind: 'iteration-limit' }
    else if (result.is_error || result.subtype?.startsWith('error')) {
      const message = result.result || result.errors?.join('\n') || result.subtype || 'error'
      this.#outcome = failure(this.#causeOf(result.api_error_status, this.#apiError, message), message)
    } else {
      this.#outcome = { kind: 'completed' }
      if (result.result && result.result.trim() !== this.#lastMessage?.trim()) {
        return [{ type: 'message', text: result.result }]
      }
    }
    return []
  }

  #causeOf(status: number | null | undefined, error: string | undefined, message: string): OutageCause | undefined {
    if (error === 'billing_error') return 'quota'
    const cause = status ? outageOfStatus(status, message) : CAUSE_OF_ERROR.get(error)
    return cause === 'rate-limit' && this.#planExhausted ? 'quota' : cause
  }
}

function eventsOfBlock(block: Block): AgentEvent[] {
  if (block.type === 'text' && block.text) return [{ type: 'message', text: block.text }]
  if (block.type === 'thinking') {
    const { thinking } = z.object({ thinking: z.string() }).parse(block)
    return thinking ? [{ type: 'reasoning', text: thinking }] : []
  }
  if (block.type !== 'tool_use') return []
  const { id, name, input } = toolUseSchema.parse(block)
  return [toolCall(KINDS, id, name, input)]
}

function toolResultsOf({ message, tool_result_meta }: z.infer<typeof userSchema>): AgentEvent[] {
  return message.content
    .filter((block) => block.type === 'tool_result')
    .map((block): AgentEvent => {
      const { tool_use_id: id, content, is_error } = toolResultSchema.parse(block)
      const output = (content ?? []).flatMap(({ text }) => text ?? []).join('\n')
      if (!is_error) return { type: 'tool-result', id, status: 'ok', output }
      const denied = tool_result_meta?.some((meta) => meta.id === id && meta.permission_decision?.decision === 'reject')
      // A command's exit code has no field of its own.
      const code = /^Exit code (\d{1,3})\b/.exec(output)?.[1]
      const exit = code ? { exitCode: Number(code) } : {}
      return { type: 'tool-result', id, status: denied ? 'denied' : 'error', output, ...exit }
    })
}
