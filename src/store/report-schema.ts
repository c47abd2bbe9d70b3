import { z } from 'zod'
import { huntSummarySchema } from './hunt-summary-schema.js'
import { evalLabelsSchema, reproducibilitySchema } from './manifest-schema.js'
import { agentSummarySchema, comparisonSchema, groupSummarySchema, modeComparisonSchema } from './summary-schema.js'
import { formatVersion, share, trialRecordSchema } from './trial-schema.js'

const tally = z.int().min(0)
const byAgent = z.record(z.string(), agentSummarySchema)
const breakdown = z.record(z.string(), z.record(z.string(), groupSummarySchema))
const definitions = z.record(z.string(), z.string())

/** These depend on the other trials of the report, so they are not part of a stored trial. */
const ratedTrialSchema = trialRecordSchema.extend({ tokenEfficiency: share.nullable(), overall: share.nullable() })

/** One line of a gate's findings. A `failed` one sets the exit status. */
const gateSchema = z.object({ id: z.string(), status: z.enum(['passed', 'failed', 'note']), message: z.string() })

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
    weighting: z.object({ overallQaWeight: share, tokenBaselineQaThreshold: share }),
    definitions: z.object({
      capabilities: definitions,
      metrics: definitions,
      difficulties: definitions,
      modes: definitions,
    }),
    breakdowns: z.object({ byCapability: breakdown, byMetric: breakdown, byDifficulty: breakdown, byMode: breakdown }),
  }),
})

export const summaryFileSchema = headerSchema.extend({
  summary: z.object({ byAgent, huntsByAgent: byAgent }),
  hunts: huntSummarySchema.default({ rows: [], totals: [] }),
  comparisons: z.array(comparisonSchema),
  modeComparisons: z.array(modeComparisonSchema).default([]),
  gates: z.array(gateSchema),
})

export const runFileSchema = headerSchema.extend({
  runsByEval: z.record(z.string(), z.record(z.string(), z.array(ratedTrialSchema))),
})

export type RatedTrial = z.infer<typeof ratedTrialSchema>
export type Gate = z.infer<typeof gateSchema>
export type SummaryFile = z.infer<typeof summaryFileSchema>
export type RunFile = z.infer<typeof runFileSchema>

/** Everything that reporters present. */
export type Report = SummaryFile & RunFile

export function trialsOf({ runsByEval }: RunFile): RatedTrial[] {
  return Object.values(runsByEval).flatMap((byAgent) => Object.values(byAgent).flat())
}
