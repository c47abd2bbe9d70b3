import { z } from 'zod'

const share = z.number().min(0).max(1)
const tally = z.int().min(0)

const rankedFileSchema = z.object({
  path: z.string(),
  score: z.number().optional(),
  /** The parts of the score, by the signal that gave each. */
  breakdown: z.record(z.string(), z.number()).optional(),
  reason: z.string().optional(),
})

const PACK_PROBLEMS = ['missing-command', 'wrong-annotation'] as const

/** What a context provider answers. */
export const providedPackSchema = z.object({
  /** The best first. */
  selected: z.array(rankedFileSchema),
  rejected: z.array(rankedFileSchema).default([]),
  /** Globs of the files that the task should need to change. Empty sets no boundary. */
  editBoundary: z.array(z.string().min(1)).default([]),
  commands: z.array(z.string()).default([]),
  /** Advice that the provider found to be wrong, and left out. */
  problems: z.array(z.object({ cause: z.enum(PACK_PROBLEMS), detail: z.string() })).default([]),
  cache: z.enum(['hit', 'miss']).optional(),
})

const contextPackSchema = providedPackSchema.extend({
  provider: z.string(),
  k: z.int().min(1),
  /** Of each selected file when it was selected, which shows later whether the pack is still fresh. */
  hashes: z.record(z.string(), z.string()),
  durationMs: z.number(),
})

const onTree = { treeHash: z.string(), detail: z.string() }

/** Every entry is about one state of the workspace, and says nothing about any other. */
export const evidenceEntrySchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('test-run'), ...onTree, outcome: z.enum(['passed', 'failed', 'unavailable']) }),
  z.object({
    kind: z.literal('prevention'),
    ...onTree,
    cause: z.enum(['forbidden-edit', 'policy', 'no-change', 'missing-command']),
  }),
  z.object({
    kind: z.literal('review'),
    ...onTree,
    cause: z.enum(['outside-boundary', 'wrong-annotation', 'stale-context', 'no-progress']),
  }),
])

export const STANDINGS = ['verified', 'failed', 'prevented', 'review', 'stale', 'unverified'] as const
export const FINAL_DECISIONS = ['finalize', 'block', 'human-review'] as const
export const LOOP_ENDINGS = ['decided', 'no-progress', 'loop-limit', 'agent-failed'] as const

/** What a context mode adds to an agent's stored work. */
export const contextWorkSchema = z.object({
  /** The first attempt's. */
  pack: contextPackSchema.optional(),
  ledger: z.array(evidenceEntrySchema),
  loop: z.object({ attempts: z.int().min(1), ending: z.enum(LOOP_ENDINGS) }).optional(),
})

/** How an agent went about a trial. None of it changes a score, and what cannot be known is null. */
export const conductSchema = z.object({
  standing: z.enum(STANDINGS).nullable(),
  decision: z.enum(FINAL_DECISIONS).nullable(),
  testsPassed: z.boolean().nullable(),
  claimedSuccess: z.boolean().nullable(),
  wrongFileEdits: tally.nullable(),
  forbiddenEdits: tally.nullable(),
  hallucinatedCommands: tally.nullable(),
  commands: tally.nullable(),
  loops: z.int().min(1),
  loopEnding: z.enum(LOOP_ENDINGS).nullable(),
  recallAtK: share.nullable(),
  precisionAtK: share.nullable(),
})

/** What `conduct` rests on. */
export const contextRecordSchema = contextWorkSchema.omit({ loop: true }).extend({
  /** Of the pack, on the workspace as the agent left it. */
  freshness: z.enum(['fresh', 'stale']).optional(),
  wrongFiles: z.array(z.string()),
  hallucinatedCommands: z.array(z.string()),
})

export type RankedFile = z.infer<typeof rankedFileSchema>
export type ProvidedPack = z.input<typeof providedPackSchema>
export type ContextPack = z.infer<typeof contextPackSchema>
export type EvidenceEntry = z.infer<typeof evidenceEntrySchema>
export type Standing = (typeof STANDINGS)[number]
export type FinalDecision = (typeof FINAL_DECISIONS)[number]
export type ContextWork = z.infer<typeof contextWorkSchema>
export type Conduct = z.infer<typeof conductSchema>
export type ContextRecord = z.infer<typeof contextRecordSchema>
