import { z } from 'zod'
import { evalLabelsSchema, reproducibilitySchema } from './manifest-schema.js'
import { formatVersion, share, trialRecordSchema } from './trial-schema.js'

const interval = z.tuple([z.number(), z.number()]).nullable()
const tally = z.int().min(0)

/** Summed over every launch, failed attempts included. A sum is null when no launch gave a figure. */
const spendSchema = z.object({
  totalTokens: z.number().nullable(),
  costUsd: z.number().nullable(),
  /** False when a launch gave no figure, or a partial one, so that the sum is a lower bound. */
  tokensComplete: z.boolean(),
  costComplete: z.boolean(),
  usesFallback: z.boolean(),
})

const agentSummarySchema = z.object({
  pass: tally,
  partial: tally,
  fail: tally,
  blocked: tally,
  unscored: tally,
  timedOut: tally,
  spend: spendSchema,
  qa: z.object({
    n: tally,
    mean: share.nullable(),
    median: share.nullable(),
    sd: z.number().nullable(),
    ci95: interval,
  }),
})

const byAgent = z.record(z.string(), agentSummarySchema)
const breakdown = z.record(z.string(), byAgent)
const definitions = z.record(z.string(), z.string())

const comparisonSchema = z.object({
  a: z.string(),
  b: z.string(),
  n: tally,
  meanDifference: z.number().nullable(),
  ci95: interval,
  p: z.number().nullable(),
  pAdjusted: z.number().nullable(),
})

const headerSchema = z.object({
  formatVersion,
  runId: z.string(),
  startedAt: z.iso.datetime(),
  generatedAt: z.iso.datetime(),
  reproducibility: reproducibilitySchema,
  diagnostics: z.object({ failureTaxonomy: z.record(z.string(), tally), warnings: z.array(z.string()) }),
  qaBench: z.object({
    suite: z.object({ id: z.string(), evalCount: tally }),
    evals: z.record(z.string(), evalLabelsSchema),
    definitions: z.object({ capabilities: definitions, metrics: definitions }),
    breakdowns: z.object({ byCapability: breakdown, byMetric: breakdown, byDifficulty: breakdown, byMode: breakdown }),
  }),
})

export const summaryFileSchema = headerSchema.extend({
  summary: z.object({ byAgent, huntsByAgent: byAgent }),
  comparisons: z.array(comparisonSchema),
})

export const runFileSchema = headerSchema.extend({
  runsByEval: z.record(z.string(), z.record(z.string(), z.array(trialRecordSchema))),
})

export type AgentSummary = z.infer<typeof agentSummarySchema>
export type Comparison = z.infer<typeof comparisonSchema>
export type SummaryFile = z.infer<typeof summaryFileSchema>
export type RunFile = z.infer<typeof runFileSchema>

/** Everything that reporters present. */
export type Report = SummaryFile & RunFile
