import { z } from 'zod'
import { CONTEXT_MODES } from '../context/modes.js'
import { layer, share } from './trial-schema.js'

const interval = z.tuple([z.number(), z.number()]).nullable()
const tally = z.int().min(0)

/** Over per-eval means, so `n` counts evals. The interval is Student's t, clipped to what the measure can be. */
const measureSchema = z.object({
  n: tally,
  mean: z.number().nullable(),
  median: z.number().nullable(),
  sd: z.number().nullable(),
  ci95: interval,
})

/** Summed over every launch, failed attempts included. A sum is null when no launch gave a figure. */
const spendSchema = z.object({
  totalTokens: z.number().nullable(),
  costUsd: z.number().nullable(),
  /** False when a launch gave no figure, or a partial one, so that the sum is a lower bound. */
  tokensComplete: z.boolean(),
  costComplete: z.boolean(),
  usesFallback: z.boolean(),
})

export const groupSummarySchema = z.object({
  pass: tally,
  partial: tally,
  fail: tally,
  blocked: tally,
  unscored: tally,
  timedOut: tally,
  qa: measureSchema,
})

export const agentSummarySchema = groupSummarySchema.extend({
  /** 1 + the agents of its layer that are shown to be better, and no better than that of a higher mean. Null without a score. */
  rank: z.int().min(1).nullable(),
  tokenEfficiency: measureSchema,
  overall: measureSchema,
  /** Scored trials without usage. Their token efficiency is 0, which lowers `overall`. */
  unknownUsage: tally,
  /** These five are per scored trial, over the trials that gave the figure. */
  totalTokens: measureSchema,
  cachedInputTokens: measureSchema,
  cacheCreationInputTokens: measureSchema,
  costUsd: measureSchema,
  durationMs: measureSchema,
  /** Rates have a Wilson interval, with each eval as one observation. */
  passRate: measureSchema,
  /** These come from each trial's `conduct`, over the trials that they apply to. */
  testPassRate: measureSchema,
  falseFixedRate: measureSchema,
  decisionAccuracy: measureSchema,
  humanReviewRate: measureSchema,
  convergenceRate: measureSchema,
  noProgressRate: measureSchema,
  wrongFileEditRate: measureSchema,
  forbiddenEditRate: measureSchema,
  hallucinatedCommandRate: measureSchema,
  commandCount: measureSchema,
  loopCount: measureSchema,
  recallAtK: measureSchema,
  precisionAtK: measureSchema,
  /** The chance that one of k tries passes, and that all do, over the evals with k scored trials. */
  passK: z.array(z.object({ k: z.int(), passAtK: measureSchema, passHatK: measureSchema })),
  spend: spendSchema,
  /** All that was spent, divided by the passes. Null without a pass, or when a cost is unknown. */
  costPerPassUsd: z.number().nullable(),
  /** The share of `qa` that a judge decided, by the weights of the checks. */
  judgedShare: share.nullable(),
})

export const comparisonSchema = z.object({
  a: z.string(),
  b: z.string(),
  n: tally,
  meanDifference: z.number().nullable(),
  ci95: interval,
  p: z.number().nullable(),
  pAdjusted: z.number().nullable(),
  /** Null when the data cannot separate the two. */
  leader: z.string().nullable(),
  /** For two that are not separated: the evals that would show a difference of this size four times in five. */
  evalsNeeded: z.int().nullable(),
  conclusion: z.string(),
})

/** One agent in mode `a` minus the same agent in mode `b`. Holm's adjustment is over its pairs for that measure. */
export const modeComparisonSchema = comparisonSchema
  .pick({ n: true, meanDifference: true, ci95: true, p: true, pAdjusted: true })
  .extend({ agent: z.string(), layer, measure: z.string(), a: z.enum(CONTEXT_MODES), b: z.enum(CONTEXT_MODES) })

export type ModeComparison = z.infer<typeof modeComparisonSchema>
export type Measure = z.infer<typeof measureSchema>
export type GroupSummary = z.infer<typeof groupSummarySchema>
export type AgentSummary = z.infer<typeof agentSummarySchema>
export type Comparison = z.infer<typeof comparisonSchema>
