import { z } from 'zod'

const TOOL_KINDS = ['shell', 'read', 'write', 'search', 'web', 'browser', 'ask', 'subagent', 'other'] as const

const common = { /** True for what a sub-agent did. */ nested: z.boolean().optional() }

/** What every agent's stream is translated into. */
export const agentEventSchema = z.discriminatedUnion('type', [
  /** A reply of the model begins. Only for streams that show it. */
  z.object({ ...common, type: z.literal('turn') }),
  /** Whole texts, never deltas. The last message that is not nested is the final answer. */
  z.object({ ...common, type: z.literal(['message', 'reasoning']), text: z.string() }),
  z.object({
    ...common,
    type: z.literal('tool-call'),
    id: z.string(),
    /** As the CLI names it. */
    name: z.string(),
    kind: z.enum(TOOL_KINDS),
    input: z.record(z.string(), z.unknown()),
    /** For `shell`. */
    command: z.string().optional(),
    /** For `read` and `write`. */
    paths: z.array(z.string()).optional(),
  }),
  z.object({
    ...common,
    type: z.literal('tool-result'),
    id: z.string(),
    /** `unknown` where the stream does not say whether a command succeeded. */
    status: z.enum(['ok', 'error', 'denied', 'unknown']),
    exitCode: z.int().optional(),
    output: z.string().optional(),
  }),
])

export type AgentEvent = z.infer<typeof agentEventSchema>
export type ToolKind = (typeof TOOL_KINDS)[number]
export type ToolCall = Extract<AgentEvent, { type: 'tool-call' }>

const amount = z.number().min(0).nullable()

/** Buckets never overlap. One that the stream cannot know is null; one that its protocol does not have is 0. */
export const usageSchema = z.object({
  /** Uncached input only. */
  inputTokens: amount,
  cachedInputTokens: amount,
  cacheCreationInputTokens: amount,
  /** Reasoning included. */
  outputTokens: amount,
  /** Only for a stream that gives a total without its buckets. */
  totalTokens: amount.optional(),
  /** Only a cost that the agent reports and can stand behind. */
  costUsd: amount.optional(),
  /** True when more may have been used: after a kill, or with a sub-agent that the stream leaves out. */
  partial: z.boolean().optional(),
})

export type Usage = z.infer<typeof usageSchema>

export const OUTAGE_CAUSES = ['auth', 'not-found', 'quota', 'rate-limit', 'overload', 'network'] as const

export type OutageCause = (typeof OUTAGE_CAUSES)[number]

/** Whether the same call may work a little later. */
export function mayPass(cause: OutageCause): boolean {
  return cause === 'rate-limit' || cause === 'overload' || cause === 'network'
}

/** How the agent's own stream says that it ended. */
export const agentOutcomeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal(['completed', 'iteration-limit', 'unknown']) }),
  /** The agent's own failure, such as a context that overflowed. Its work is graded. */
  z.object({ kind: z.literal('error'), message: z.string() }),
  /** The provider's failure, also one that the CLI was still retrying when it was killed. Never a score. */
  z.object({ kind: z.literal('outage'), cause: z.enum(OUTAGE_CAUSES), message: z.string() }),
])

export type AgentOutcome = z.infer<typeof agentOutcomeSchema>

/** The outage that a provider's HTTP status stands for. `detail` tells an empty account from a busy minute. */
export function outageOfStatus(status: number, detail = ''): OutageCause | undefined {
  const isExhausted = status >= 400 && status < 500 && EXHAUSTED.test(detail)
  if (status === 402 || (isExhausted && !(status === 429 && PASSES_SOON.test(detail)))) return 'quota'
  if (status === 401 || status === 403 || (status === 400 && WRONG_KEY.test(detail))) return 'auth'
  // A model name that is mistyped, retired or not open to this account.
  if (status === 404) return 'not-found'
  if (status === 429) return 'rate-limit'
  return status === 408 || status >= 500 ? 'overload' : undefined
}

// Providers use one status for both, so only their words differ.
const EXHAUSTED = /insufficient_quota|exceeded your current quota|usage limit|credit balance|daily quota/i
// Google words its limit per minute like an empty account, and answers a wrong key with 400.
const PASSES_SOON = /^(?!.*per ?day).*(retry in \d|retryDelay|per ?minute)/is
const WRONG_KEY = /API_KEY_INVALID|API key (not valid|expired)|valid API key/i
