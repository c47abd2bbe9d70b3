import { z } from 'zod'
import type { StreamReader } from '../adapter.js'
import { type AgentEvent, type AgentOutcome, outageOfStatus, type Usage } from '../events.js'
import { type Failure, type LoopEvent, loopEventSchema } from '../openai-loop/events.mjs'

const EVENT_TYPES: unknown[] = loopEventSchema.options.map((option) => option.shape.type.value)

const tokens = z.number().min(0)

const wireUsageSchema = z.object({
  prompt_tokens: tokens.positive(),
  completion_tokens: tokens,
  total_tokens: tokens.nullish(),
  prompt_tokens_details: z.object({ cached_tokens: tokens.nullish(), cache_write_tokens: tokens.nullish() }).nullish(),
})

type Buckets = Record<'inputTokens' | 'cachedInputTokens' | 'cacheCreationInputTokens' | 'outputTokens', number>

export function createOpenaiReader(): StreamReader {
  let outcome: AgentOutcome = { kind: 'unknown' }
  let model: string | undefined
  let sum: Buckets | undefined
  let hasGap = false
  let hasEnded = false

  function eventsOf(event: LoopEvent): AgentEvent[] {
    switch (event.type) {
      case 'reply': {
        outcome = { kind: 'unknown' }
        model = event.model ?? model
        const buckets = bucketsOf(event.usage)
        if (buckets) sum = sum ? add(sum, buckets) : buckets
        else hasGap = true
        return [
          { type: 'turn' },
          ...(event.reasoning ? [{ type: 'reasoning', text: event.reasoning } as const] : []),
          ...(event.text ? [{ type: 'message', text: event.text } as const] : []),
        ]
      }
      case 'tool-call':
        return [{ ...event, ...meaningOf(event.name, event.input) }]
      case 'tool-result':
        return [event]
      case 'refusal': {
        const cause = outageOfStatus(event.status)
        if (cause) outcome = { kind: 'outage', cause, message: `The endpoint answered with status ${event.status}.` }
        return []
      }
      case 'failure':
        hasEnded = true
        outcome = outcomeOf(event)
        return []
      case 'end':
        hasEnded = true
        outcome = { kind: event.reason }
        return []
    }
  }

  return {
    read: (line) => (EVENT_TYPES.includes(line.type) ? eventsOf(loopEventSchema.parse(line)) : []),
    finish() {
      const usage: Usage | null = sum ? { ...sum, ...(hasGap || !hasEnded ? { partial: true } : {}) } : null
      return { outcome, model, usage }
    },
  }
}

function meaningOf(
  name: string,
  { command, path }: Record<string, unknown>,
): { kind: 'shell' | 'read' | 'write' | 'other'; command?: string; paths?: string[] } {
  if (name === 'shell' && typeof command === 'string') return { kind: name, command }
  if ((name === 'read' || name === 'write') && typeof path === 'string') return { kind: name, paths: [path] }
  return { kind: 'other' }
}

function outcomeOf({ message, status, code, unreachable }: Failure): AgentOutcome {
  const cause = unreachable ? 'network' : status && outageOfStatus(status, `${code} ${message}`)
  return cause ? { kind: 'outage', cause, message } : { kind: 'error', message }
}

/** Undefined also for the zeros that some local servers send in place of a count. */
function bucketsOf(wireUsage: unknown): Buckets | undefined {
  const usage = wireUsageSchema.safeParse(wireUsage).data
  if (!usage) return undefined
  // An endpoint that reports no cache counts the whole prompt as input.
  const cached = usage.prompt_tokens_details?.cached_tokens ?? 0
  const written = usage.prompt_tokens_details?.cache_write_tokens ?? 0
  if (cached + written > usage.prompt_tokens) return undefined
  return {
    inputTokens: usage.prompt_tokens - cached - written,
    cachedInputTokens: cached,
    cacheCreationInputTokens: written,
    // Some endpoints count reasoning in the total only.
    outputTokens: Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - usage.prompt_tokens),
  }
}

function add(a: Buckets, b: Buckets): Buckets {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    cacheCreationInputTokens: a.cacheCreationInputTokens + b.cacheCreationInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
  }
}
