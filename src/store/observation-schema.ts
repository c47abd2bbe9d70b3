import { z } from 'zod'
import { agentOutcomeSchema, OUTAGE_CAUSES } from '../agents/events.js'

const amount = z.number().min(0).nullable()
const tallies = z.record(z.string(), z.int())

export const tokenUsageSchema = z.object({
  inputTokens: amount,
  cachedInputTokens: amount,
  cacheCreationInputTokens: amount,
  outputTokens: amount,
  /** Input + cache creation + output. */
  totalTokens: amount,
  estimatedCostUsd: amount,
  /** The billed time of hosted browsers, which is part of the cost. */
  browserSeconds: amount.optional(),
  source: z.enum(['agent', 'fallback']).nullable(),
  costSource: z.enum(['agent', 'prices']).nullable(),
  /** True when more may have been used. */
  partial: z.boolean(),
  warnings: z.array(
    z.enum(['token-usage-not-found', 'token-usage-fallback', 'cache-priced-as-input', 'browser-cost-unknown']),
  ),
})

/** Each figure that needs events is null for an agent that gives none. */
export const telemetrySchema = z.object({
  model: z.string().nullable(),
  eventCount: z.int(),
  malformedJsonLines: z.int(),
  turns: z.int().nullable(),
  toolCounts: tallies.nullable(),
  commandCategories: tallies.nullable(),
  firstTool: z.string().nullable(),
  firstShellCommand: z.string().nullable(),
  deniedPolicyCount: z.int().nullable(),
  didWrite: z.boolean().nullable(),
  didRunTests: z.boolean().nullable(),
  didUseBrowser: z.boolean().nullable(),
  didAskUser: z.boolean().nullable(),
})

/** What was read from one launch's output. */
export const observationSchema = z.object({
  outcome: agentOutcomeSchema,
  tokenUsage: tokenUsageSchema,
  telemetry: telemetrySchema,
  finalAnswer: z.string().nullable(),
  /** After a failure: the error that it reported, or else the end of its standard error. */
  lastWords: z.string().optional(),
})

/** A launch that gave no result. It is kept, because it cost money. */
export const failedAttemptSchema = z.object({
  cause: z.enum([...OUTAGE_CAUSES, 'interrupted']),
  message: z.string(),
  durationMs: z.number(),
  tokenUsage: tokenUsageSchema,
})

export type TokenUsage = z.infer<typeof tokenUsageSchema>
export type Telemetry = z.infer<typeof telemetrySchema>
export type Observation = z.infer<typeof observationSchema>
export type FailedAttempt = z.infer<typeof failedAttemptSchema>

export const UNKNOWN_USAGE: TokenUsage = {
  inputTokens: null,
  cachedInputTokens: null,
  cacheCreationInputTokens: null,
  outputTokens: null,
  totalTokens: null,
  estimatedCostUsd: null,
  source: null,
  costSource: null,
  partial: false,
  warnings: [],
}
