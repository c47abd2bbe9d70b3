import { z } from 'zod'
import { conductSchema, contextRecordSchema } from './context-schema.js'
import { huntRecordSchema } from './hunt-schema.js'
import { judgementSchema } from './judgement-schema.js'
import { failedAttemptSchema, telemetrySchema, tokenUsageSchema } from './observation-schema.js'

export const FORMAT_VERSION = 1

export const formatVersion = z.literal(FORMAT_VERSION, `this version reads only format ${FORMAT_VERSION}`)
export const share = z.number().min(0).max(1)
export const layer = z.enum(['real', 'deterministic-proxy'])
export const sandboxKind = z.enum(['bwrap', 'none'])

export const trialIdentitySchema = z.object({
  caseId: z.string().regex(/^case-\d+$/),
  evalId: z.string(),
  agent: z.string(),
  repetition: z.int().min(1),
  seed: z.int(),
  maxIterations: z.int(),
  layer,
})

export const variantVerdictSchema = z.object({
  kind: z.enum(['bug', 'refactor']),
  id: z.string(),
  title: z.string(),
  verdict: z.enum(['caught', 'missed', 'survived', 'broke']),
  detail: z.string().optional(),
})

const checkRecordSchema = z.object({
  id: z.string(),
  score: share,
  reason: z.string(),
  weight: z.number().positive(),
  metric: z.string().optional(),
  isProcess: z.boolean().optional(),
  isExecuted: z.boolean().optional(),
  isJudged: z.boolean().optional(),
  variants: z.array(variantVerdictSchema).optional(),
})

const guardRecordSchema = z.object({ id: z.string(), cap: share, tripped: z.boolean(), reason: z.string().optional() })

export const trialRecordSchema = trialIdentitySchema.extend({
  formatVersion,
  result: z.enum(['pass', 'partial', 'fail', 'blocked', 'unscored']),
  score: share.nullable(),
  /** Why the checks did not decide the result: a timeout, a missing browser, a broken eval. */
  reason: z.string().optional(),
  /** True while an `unscored` trial waits for the judge. */
  pending: z.boolean().optional(),
  /** For an eval with a `rubric()`, and a hunt with findings that only a judge can grade. */
  judgement: judgementSchema.optional(),
  hunt: huntRecordSchema.optional(),
  conduct: conductSchema.optional(),
  context: contextRecordSchema.optional(),
  /** The folder of the key that a calibration agent played. */
  solution: z.string().optional(),
  sandbox: sandboxKind,
  timedOut: z.boolean(),
  exitCode: z.int().nullable(),
  /** What an agent that failed said about it. */
  agentError: z.string().optional(),
  durationMs: z.number().min(0),
  checks: z.array(checkRecordSchema),
  /** Process checks that were left out, because this agent or one that it is compared with gave no events. */
  omittedChecks: z.array(z.string()),
  guards: z.array(guardRecordSchema),
  changedFiles: z.array(z.string()),
  failureTaxonomy: z.array(z.string()),
  /** Null for an agent that was not launched. */
  telemetry: telemetrySchema.nullable(),
  finalAnswer: z.string().nullable(),
  artifactChecks: z.object({
    changedFileCount: z.int(),
    changedTestFiles: z.array(z.string()),
    changedImplementationFiles: z.array(z.string()),
    changedMarkdownFiles: z.array(z.string()),
    changedNoiseFiles: z.array(z.string()),
    ranVerificationCommand: z.boolean().nullable(),
  }),
  artifactWarnings: z.array(z.string()),
  /** Of the launch that gave the result. */
  tokenUsage: tokenUsageSchema,
  failedAttempts: z.array(failedAttemptSchema),
  /** In a merged run, what identifies the trial in the run that it came from. */
  origin: z.string().optional(),
})

export type TrialIdentity = z.infer<typeof trialIdentitySchema>
export type TrialRecord = z.infer<typeof trialRecordSchema>
export type CheckRecord = z.infer<typeof checkRecordSchema>
export type GuardRecord = z.infer<typeof guardRecordSchema>
export type VariantVerdict = z.infer<typeof variantVerdictSchema>

export function titleOf({ evalId, agent, repetition }: Pick<TrialIdentity, 'evalId' | 'agent' | 'repetition'>): string {
  return `${evalId}/${agent}/r${repetition}`
}

/** Nothing but the judge has anything left to do for it. */
export function isGraded({ score, judgement }: TrialRecord): boolean {
  return score !== null || judgement !== undefined
}
