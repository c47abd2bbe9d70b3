import { z } from 'zod'

const tally = z.int().min(0)
const share = z.number().min(0).max(1)

/** 1 is cosmetic, 3 functional, and 5 a broken page or a raw error. */
export const severitySchema = z.literal([1, 3, 5], 'must be 1, 3 or 5')

export const bugReportSchema = z.object({
  name: z.string(),
  summary: z.string(),
  expected: z.string(),
  actual: z.string(),
  reproSteps: z.array(z.string()),
})

export const coverageSchema = z.object({ areasExplored: z.array(z.string()), limitations: z.array(z.string()) })

/** What the workspace does not show of a hunt. The findings themselves are among its changed files. */
export const huntWorkSchema = coverageSchema.extend({
  /** The run's `BENCHMARK_HUNT_SEED`, which draws `bugsOn` together with the trial's seed. */
  seed: z.int(),
  bugsOn: z.array(z.string()),
  limitSeconds: z.number(),
  /** It was stopped at the limit, which is a normal ending. */
  reachedLimit: z.boolean(),
  /** When each finding was last changed. */
  savedAt: z.array(z.object({ id: z.string(), atMs: z.number() })),
})

const gradedFindingSchema = bugReportSchema.extend({
  id: z.string(),
  /** Since the agent's launch. */
  atMs: z.number(),
  /** `outside` matches a label of another area, and is in no metric. */
  verdict: z.enum(['correct', 'incorrect', 'unmatched', 'duplicate', 'outside']),
  by: z.enum(['replay', 'judge', 'rule']),
  reason: z.string(),
  /** The bug that a correct finding earned. */
  bug: z.object({ id: z.string(), title: z.string(), severity: severitySchema }).optional(),
})

const huntCountsSchema = z.object({
  /** The sum of the next four. */
  findings: tally,
  correct: tally,
  incorrect: tally,
  unmatched: tally,
  duplicates: tally,
  outsideArea: tally,
  precision: share.nullable(),
  recall: share,
  /** The severity of Correct, minus Incorrect, minus Dup. */
  severityScore: z.int(),
})

export const huntRecordSchema = huntWorkSchema.omit({ savedAt: true }).extend({
  app: z.string(),
  area: z.string(),
  /** How many bugs there were to find, and their summed severity. */
  bugCount: z.int().min(1),
  totalSeverity: z.int().min(1),
  ...huntCountsSchema.shape,
  reports: z.array(gradedFindingSchema),
})

export type Severity = z.infer<typeof severitySchema>
export type BugReport = z.infer<typeof bugReportSchema>
export type Coverage = z.infer<typeof coverageSchema>
export type HuntWork = z.infer<typeof huntWorkSchema>
export type GradedFinding = z.infer<typeof gradedFindingSchema>
export type HuntCounts = z.infer<typeof huntCountsSchema>
export type HuntRecord = z.infer<typeof huntRecordSchema>
