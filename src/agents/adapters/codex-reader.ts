import { z } from 'zod'
import type { Account, StreamEnd, StreamReader } from '../adapter.js'
import { type AgentEvent, type AgentOutcome, type OutageCause, outageOfStatus, type ToolCall } from '../events.js'
import { failure } from './cli-outcome.js'
import { toolCall } from './cli-tools.js'
import { sumTokens, type Tokens, toUsage } from './cli-usage.js'
import { codexTokensSchema, readRollouts } from './codex-rollouts.js'

/** Far above what one run has. Past it, the usage is partial. */
const MOST_IDS = 10_000

// An error is only a sentence. These are Codex's own, from codex-rs/protocol/src/error.rs.
const STATUS = /(?:unexpected status|last status:) (\d{3})\b/
const CAUSES: [RegExp, OutageCause][] = [
  [/hit your (usage limit|spend cap)|out of credits|Quota exceeded|To use Codex with your ChatGPT plan/, 'quota'],
  [/access token could not be refreshed|Missing environment variable|(log|sign) in again/, 'auth'],
  [/rate limit (reached|exceeded)/i, 'rate-limit'],
  [/model is at capacity|experiencing high demand/, 'overload'],
  [/Connection failed|stream disconnected|reading the server response|request timed out|Reconnecting\.\.\./, 'network'],
]

const id = z.string().max(200)
const errorSchema = z.object({ message: z.string() })
const itemSchema = z.looseObject({ id, type: z.string(), status: z.string().optional() })
const textSchema = z.object({ text: z.string() })
const commandSchema = z.object({ command: z.string() })
const changesSchema = z.object({ changes: z.array(z.looseObject({ path: z.string() })) })
const mcpSchema = z.object({
  server: z.string(),
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()).catch({}),
})
const collabSchema = z.object({ tool: z.string(), receiver_thread_ids: z.array(id).default([]) })
const resultSchema = z.object({
  exit_code: z.int().nullish(),
  aggregated_output: z.string().nullish(),
  result: z.object({ content: z.array(z.object({ text: z.string().optional() })) }).nullish(),
  error: errorSchema.nullish(),
})

type Item = z.infer<typeof itemSchema>

export function createCodexReader(): StreamReader {
  return new CodexReader()
}

class CodexReader implements StreamReader {
  #outcome: AgentOutcome = { kind: 'unknown' }
  #thread = ''
  #turnIsOpen = false
  /** A thread's running total, as of its last completed turn. */
  readonly #printed = new Map<string, Tokens>()
  /** Threads that may have used more than was printed: sub-agents, and those whose turn did not complete. */
  readonly #unsettled = new Set<string>()
  readonly #openCalls = new Set<string>()

  read(line: Record<string, unknown>): AgentEvent[] {
    switch (line.type) {
      case 'thread.started':
        this.#thread = id.parse(line.thread_id)
        return []
      case 'turn.started':
        this.#turnIsOpen = true
        this.#outcome = { kind: 'unknown' }
        remember(this.#unsettled, this.#thread)
        return []
      case 'item.started':
      case 'item.completed':
        return this.#readItem(itemSchema.parse(line.item), line.type === 'item.completed')
      case 'error': {
        // It may yet recover, so only a provider's failure is noted, for the case that it is killed while retrying.
        const { message } = errorSchema.parse(line)
        if (causeOf(message) && this.#turnIsOpen) this.#outcome = failure(causeOf(message), message)
        return []
      }
      case 'turn.failed': {
        const { message } = errorSchema.parse(line.error)
        this.#turnIsOpen = false
        this.#outcome = failure(causeOf(message), message)
        return []
      }
      case 'turn.completed':
        this.#turnIsOpen = false
        this.#outcome = { kind: 'completed' }
        if (this.#printed.size >= MOST_IDS) return []
        this.#printed.set(this.#thread, codexTokensSchema.parse(line.usage))
        this.#unsettled.delete(this.#thread)
        return []
      default:
        return []
    }
  }

  async finish({ home }: StreamEnd): Promise<Account> {
    const rollouts = await readRollouts(home)
    const byThread = new Map(this.#printed)
    for (const [thread, { tokens }] of rollouts) {
      if (this.#unsettled.has(thread) || !byThread.has(thread)) byThread.set(thread, tokens)
    }
    // Codex exits without waiting for its sub-agents.
    const wasCutOff = [...rollouts].some(([thread, { isOpen }]) => isOpen && !this.#printed.has(thread))
    const partial = this.#turnIsOpen || wasCutOff || [...this.#unsettled].some((thread) => !rollouts.has(thread))
    const usage = toUsage(sumTokens(byThread.values()), { partial })
    return { outcome: this.#outcome, usage, model: rollouts.get(this.#thread)?.model }
  }

  #readItem(item: Item, isComplete: boolean): AgentEvent[] {
    if (item.type === 'error') return []
    // A command that was left running may end while the provider is down, so only something new shows a recovery.
    if (this.#turnIsOpen && !this.#openCalls.has(item.id)) this.#outcome = { kind: 'unknown' }
    if (item.type === 'agent_message' || item.type === 'reasoning') {
      const { text } = textSchema.parse(item)
      return isComplete && text.trim() ? [{ type: item.type === 'reasoning' ? 'reasoning' : 'message', text }] : []
    }
    if (item.type === 'collab_tool_call') {
      const others = collabSchema.parse(item).receiver_thread_ids.filter((thread) => thread !== this.#thread)
      for (const thread of others) remember(this.#unsettled, thread)
    }

    const call = callOf(item)
    if (!call) return []
    if (isComplete) return this.#openCalls.delete(item.id) ? [resultOf(item)] : [call, resultOf(item)]
    remember(this.#openCalls, item.id)
    return [call]
  }
}

function remember(ids: Set<string>, added: string): void {
  if (ids.size < MOST_IDS) ids.add(added)
}

function callOf(item: Item): ToolCall | undefined {
  const call = { type: 'tool-call', id: item.id, name: item.type } as const
  switch (item.type) {
    case 'command_execution': {
      const input = commandSchema.parse(item)
      return { ...call, kind: 'shell', input, command: input.command }
    }
    case 'file_change': {
      const input = changesSchema.parse(item)
      return { ...call, kind: 'write', input, paths: input.changes.map((change) => change.path) }
    }
    case 'mcp_tool_call': {
      const { server, tool, arguments: input } = mcpSchema.parse(item)
      return toolCall(new Map(), item.id, `mcp__${server}__${tool}`, input)
    }
    case 'collab_tool_call':
      return { ...call, name: collabSchema.parse(item).tool, kind: 'subagent', input: { prompt: item.prompt } }
    case 'web_search':
      return { ...call, kind: 'web', input: { query: item.query } }
    default:
      return undefined
  }
}

function resultOf(item: Item): AgentEvent {
  const { exit_code, aggregated_output, result, error } = resultSchema.parse(item)
  const status = item.status === 'declined' ? 'denied' : item.status === 'failed' ? 'error' : 'ok'
  const output = aggregated_output ?? error?.message ?? result?.content.flatMap(({ text }) => text ?? []).join('\n')
  return { type: 'tool-result', id: item.id, status, exitCode: exit_code ?? undefined, output }
}

function causeOf(message: string): OutageCause | undefined {
  const status = STATUS.exec(message)?.[1]
  return status ? outageOfStatus(Number(status), message) : CAUSES.find(([words]) => words.test(message))?.[1]
}
