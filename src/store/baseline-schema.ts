import { z } from 'zod'
import { judgeTermsSchema } from './judgement-schema.js'
import { formatVersion, share } from './trial-schema.js'

const terms = z.record(z.string(), z.string())
const amount = z.number().min(0).optional()

/** Over the scored repetitions of one eval. A measure that no trial gave is left out. */
const meansSchema = z.object({
  qa: share,
  tokenEfficiency: share.optional(),
  overall: share.optional(),
  passRate: share.optional(),
  totalTokens: amount,
  cachedInputTokens: amount,
  cacheCreationInputTokens: amount,
  costUsd: amount,
  durationMs: amount,
  testPassRate: share.optional(),
  falseFixedRate: share.optional(),
  decisionAccuracy: share.optional(),
  humanReviewRate: share.optional(),
  convergenceRate: share.optional(),
  noProgressRate: share.optional(),
  wrongFileEditRate: share.optional(),
  forbiddenEditRate: share.optional(),
  hallucinatedCommandRate: share.optional(),
  commandCount: amount,
  loopCount: amount,
  recallAtK: share.optional(),
  precisionAtK: share.optional(),
})

/** All that a gate needs of a real run. It is meant to be committed, so it holds no output, command or path. */
export const baselineSchema = z.object({
  formatVersion,
  kind: z.literal('qa-bench-baseline'),
  runId: z.string(),
  startedAt: z.iso.datetime(),
  commit: z.string().nullable(),
  judge: judgeTermsSchema.nullable(),
  /** These and an agent's `terms` may differ in a compared run, and are named when they do. */
  terms,
  evals: z.record(
    z.string(),
    z.object({
      fixtureHash: z.string(),
      promptHash: z.string(),
      hasRubric: z.boolean(),
      /** What drew the bugs of a hunt. A merged run may have several. */
      huntSeeds: z.array(z.int()).optional(),
    }),
  ),
  agents: z.record(z.string(), z.object({ terms, byEval: z.record(z.string(), meansSchema) })),
})

export type Baseline = z.infer<typeof baselineSchema>
