import { z } from 'zod'
import type { Account, StreamEnd, StreamReader } from '../adapter.js'
import { type AgentEvent, type AgentOutcome, type OutageCause, outageOfStatus } from '../events.js'
import { failure } from './cli-outcome.js'
import { toolCall, toolKinds } from './cli-tools.js'
import { NO_TOKENS, sumTokens, tokenCount, toUsage } from './cli-usage.js'
import { geminiTokens, readChats } from './gemini-chats.js'

const KINDS = toolKinds({
  shell: ['run_shell_command'],
  read: ['read_file', 'read_many_files'],
  write: ['write_file', 'replace'],
  search: ['grep_search', 'search_file_content', 'glob', 'list_directory'],
  web: ['google_web_search', 'web_fetch'],
  ask: ['ask_user'],
  subagent: ['invoke_agent', 'codebase_investigator', 'generalist'],
})

const LONGEST_MESSAGE = 1_000_000
const AUTHENTICATION_FAILED = 41

/** It exits with the provider's HTTP status, of which a process keeps only the last byte. */
const STATUS_OF_EXIT = new Map([401, 402, 403, 408, 429, 500, 502, 503, 504, 529].map((code) => [code % 256, code]))
const CAUSE_OF_TYPE = new Map<string | undefined, OutageCause>([
  ['FatalAuthenticationError', 'auth'],
  ['UnauthorizedError', 'auth'],
  ['ForbiddenError', 'auth'],
  ['ValidationRequiredError', 'auth'],
  ['TerminalQuotaError', 'quota'],
  ['RetryableQuotaError', 'rate-limit'],
])
// Google answers a wrong key with 400, and a broken connection has no status, so these have only words.
const CAUSE_OF_WORDS: [RegExp, OutageCause][] = [
  [/API_KEY_INVALID|API key (not valid|expired)|invalid_grant/, 'auth'],
  [/exhausted your daily quota|quota will reset after/i, 'quota'],
  [/fetch failed|\bE(CONNRESET|CONNREFUSED|TIMEDOUT|NOTFOUND|AI_AGAIN)\b|socket hang up|Premature close/, 'network'],
]
const RETRYING = /^Attempt \d+ failed(?: with status (\d{3}))?.*Retrying.*/m

const messageSchema = z.object({ role: z.string(), content: z.string() })
const toolUseSchema = z.object({
  tool_id: z.string(),
  tool_name: z.string(),
  parameters: z.record(z.string(), z.unknown()).default({}),
})
const errorSchema = z.object({ type: z.string().optional(), message: z.string() })
const toolResultSchema = z.object({
  tool_id: z.string(),
  status: z.string(),
  output: z.string().optional(),
  error: errorSchema.optional(),
})
const resultSchema = z.object({ status: z.string(), error: errorSchema.optional() })
const statsSchema = z.object({
  total_tokens: tokenCount,
  input_tokens: tokenCount,
  output_tokens: tokenCount,
  cached: tokenCount.default(0),
  models: z.record(z.string(), z.object({ total_tokens: tokenCount })).default({}),
})

type Result = z.infer<typeof resultSchema>

export function createGeminiReader(): StreamReader {
  return new GeminiReader()
}

class GeminiReader implements StreamReader {
  #tokens = NO_TOKENS
  #hasStats = false
  #result: Result | undefined
  #model: string | undefined
  #text = ''
  #lastError: string | undefined
  #wasAnswered = false
  #inReply = false
  /** Those of the latest reply. */
  readonly #commands = new Set<string>()

  read(line: Record<string, unknown>): AgentEvent[] {
    switch (line.type) {
      case 'init':
        this.#model = z.string().optional().parse(line.model)
        this.#result = undefined
        this.#hasStats = false
        this.#inReply = false
        return this.#takeText()
      case 'message': {
        const { role, content } = messageSchema.parse(line)
        if (role !== 'assistant') return []
        this.#text += content.slice(0, LONGEST_MESSAGE - this.#text.length)
        return this.#beginReply()
      }
      case 'tool_use': {
        const { tool_id, tool_name, parameters } = toolUseSchema.parse(line)
        const call = toolCall(KINDS, tool_id, tool_name, parameters)
        const before = [...this.#beginReply(), ...this.#takeText()]
        if (call.kind === 'shell' && this.#commands.size < 1000) this.#commands.add(tool_id)
        return [...before, call]
      }
      case 'tool_result':
        return [this.#readToolResult(toolResultSchema.parse(line))]
      case 'error':
        this.#lastError = errorSchema.parse(line).message
        return []
      case 'result':
        this.#result = resultSchema.parse(line)
        this.#readStats(statsSchema.parse(line.stats))
        return this.#takeText()
      default:
        return []
    }
  }

  async finish(end: StreamEnd): Promise<Account> {
    const recovered = this.#hasStats ? null : toUsage(await readChats(end.home), { partial: true })
    const usage = recovered ?? toUsage(this.#tokens, { partial: !this.#hasStats || end.exitCode === null })
    return { outcome: this.#outcomeAt(end), usage, model: this.#model, events: this.#takeText() }
  }

  #beginReply(): AgentEvent[] {
    if (this.#inReply) return []
    this.#inReply = true
    this.#wasAnswered = true
    this.#commands.clear()
    return [{ type: 'turn' }]
  }

  #takeText(): AgentEvent[] {
    const text = this.#text
    this.#text = ''
    return text.trim() ? [{ type: 'message', text }] : []
  }

  #readToolResult({ tool_id: id, status, output, error }: z.infer<typeof toolResultSchema>): AgentEvent {
    this.#inReply = false
    // A command is a "success" whatever it exited with.
    if (status === 'success')
      return { type: 'tool-result', id, status: this.#commands.has(id) ? 'unknown' : 'ok', output }
    const denied = error?.type === 'policy_violation' || error?.type === 'tool_not_registered'
    return { type: 'tool-result', id, status: denied ? 'denied' : 'error', output: output ?? error?.message }
  }

  #readStats({ total_tokens, input_tokens, output_tokens, cached, models }: z.infer<typeof statsSchema>): void {
    const tokens = geminiTokens({ total: total_tokens, input: input_tokens, output: output_tokens, cached })
    this.#tokens = sumTokens([this.#tokens, tokens])
    this.#hasStats = true
    // The model that it opens with may be "auto".
    const [busiest] = Object.entries(models).sort(([, a], [, b]) => b.total_tokens - a.total_tokens)
    this.#model = busiest?.[0] ?? this.#model
  }

  #outcomeAt({ exitCode, stderr }: StreamEnd): AgentOutcome {
    if (this.#result?.status === 'success') return { kind: 'completed' }
    // Our signal may make it print a failed result, which says nothing about the run.
    if (this.#result && !(exitCode === null && this.#result.error?.message.includes('cancelled'))) {
      const { type, message = this.#lastError ?? 'error' } = this.#result.error ?? {}
      if (type === 'FatalTurnLimitedError') return { kind: 'iteration-limit' }
      // Its result has no sign of a 404.
      return failure(/\bModelNotFoundError: /.test(stderr) ? 'not-found' : causeOf(type, message, exitCode), message)
    }
    if (exitCode === AUTHENTICATION_FAILED) return failure('auth', stderr.trim().slice(-300))

    // Retries show only on standard error, which does not say whether a later one got through.
    const retry = this.#wasAnswered ? null : RETRYING.exec(stderr)
    if (!retry) return { kind: 'unknown' }
    return failure(outageOfStatus(Number(retry[1])) ?? 'network', retry[0])
  }
}

function causeOf(type: string | undefined, message: string, exitCode: number | null): OutageCause | undefined {
  const status = STATUS_OF_EXIT.get(exitCode ?? 0)
  // Its limit per minute is worded as "exceeded your current quota", so the message is no sign of an empty account.
  const byStatus = status === undefined ? undefined : outageOfStatus(status)
  return CAUSE_OF_TYPE.get(type) ?? CAUSE_OF_WORDS.find(([words]) => words.test(message))?.[1] ?? byStatus
}
