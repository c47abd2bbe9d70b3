import { z } from 'zod'
import type { Account, StreamEnd, StreamReader } from '../adapter.js'
import { type AgentEvent, type AgentOutcome, type OutageCause, outageOfStatus } from '../events.js'
import { failure } from './cli-outcome.js'
import { toolCall, toolKinds } from './cli-tools.js'
import { hasTokens, NO_TOKENS, sumTokens, tokenCount, toUsage } from './cli-usage.js'

const KINDS = toolKinds({
  shell: ['bash'],
  read: ['read'],
  write: ['write', 'edit', 'multiedit', 'patch', 'apply_patch'],
  search: ['grep', 'glob', 'list'],
  web: ['webfetch', 'websearch', 'codesearch'],
  ask: ['question'],
  subagent: ['task'],
})

// A refused call differs from a failed one only in these words of the CLI.
const DENIED = /^The user (rejected permission|has specified a rule which prevents)/

const textSchema = z.object({ text: z.string() })
const toolSchema = z.object({
  tool: z.string(),
  callID: z.string(),
  state: z.object({
    status: z.string(),
    input: z.record(z.string(), z.unknown()).default({}),
    output: z.string().optional(),
    error: z.string().optional(),
    metadata: z.object({ exit: z.int().nullish() }).optional(),
  }),
})
const stepSchema = z.object({
  reason: z.string().optional(),
  cost: z.number().min(0).default(0),
  tokens: z.object({
    input: tokenCount,
    output: tokenCount,
    reasoning: tokenCount.default(0),
    cache: z.object({ read: tokenCount, write: tokenCount }).default({ read: 0, write: 0 }),
  }),
})
const errorSchema = z.object({
  name: z.string(),
  data: z
    .object({
      message: z.string().optional(),
      statusCode: z.number().optional(),
      isRetryable: z.boolean().optional(),
      responseBody: z.string().optional(),
    })
    .default({}),
})

export function createOpencodeReader(): StreamReader {
  return new OpencodeReader()
}

class OpencodeReader implements StreamReader {
  #tokens = NO_TOKENS
  /** NaN once a step had no price. */
  #costUsd = 0
  #openSteps = 0
  #usedSubagent = false
  #outcome: AgentOutcome = { kind: 'unknown' }

  read(line: Record<string, unknown>): AgentEvent[] {
    switch (line.type) {
      case 'step_start':
        this.#openSteps++
        this.#outcome = { kind: 'unknown' }
        return [{ type: 'turn' }]
      case 'text':
      case 'reasoning': {
        const { text } = textSchema.parse(line.part)
        return text.trim() ? [{ type: line.type === 'text' ? 'message' : 'reasoning', text }] : []
      }
      case 'tool_use':
        return this.#readTool(toolSchema.parse(line.part))
      case 'step_finish':
        this.#readStep(stepSchema.parse(line.part))
        return []
      case 'error':
        this.#readError(errorSchema.parse(line.error))
        return []
      default:
        return []
    }
  }

  finish(end: StreamEnd): Account {
    const partial = end.exitCode === null || this.#openSteps !== 0 || this.#usedSubagent
    return { outcome: this.#outcome, usage: toUsage(this.#tokens, { costUsd: this.#costUsd, partial }) }
  }

  #readTool({ tool, callID: id, state }: z.infer<typeof toolSchema>): AgentEvent[] {
    const call = toolCall(KINDS, id, tool, state.input)
    if (call.kind === 'subagent') this.#usedSubagent = true
    if (state.status === 'error') {
      const status = DENIED.test(state.error ?? '') ? 'denied' : 'error'
      return [call, { type: 'tool-result', id, status, output: state.error }]
    }
    // The exit code is null for a command that ran out of time.
    const exit = state.metadata?.exit
    const status = exit === undefined || exit === 0 ? 'ok' : 'error'
    return [call, { type: 'tool-result', id, status, exitCode: exit ?? undefined, output: state.output }]
  }

  #readStep({ reason, cost, tokens }: z.infer<typeof stepSchema>): void {
    const step = {
      inputTokens: tokens.input,
      cachedInputTokens: tokens.cache.read,
      cacheCreationInputTokens: tokens.cache.write,
      outputTokens: tokens.output + tokens.reasoning,
    }
    this.#openSteps--
    this.#tokens = sumTokens([this.#tokens, step])
    if (hasTokens(step)) this.#costUsd += cost || Number.NaN
    if (reason === 'stop') this.#outcome = { kind: 'completed' }
    if (reason === 'length' || reason === 'content-filter') {
      this.#outcome = failure(undefined, `The model's reply was cut off (${reason})`)
    }
  }

  #readError(error: z.infer<typeof errorSchema>): void {
    this.#outcome = failure(causeOf(error), error.data.message ?? error.name)
  }
}

function causeOf({ name, data }: z.infer<typeof errorSchema>): OutageCause | undefined {
  if (name === 'ProviderAuthError') return 'auth'
  if (name !== 'APIError') return undefined
  if (data.statusCode) return outageOfStatus(data.statusCode, `${data.message} ${data.responseBody}`)
  return data.isRetryable ? 'network' : undefined
}
