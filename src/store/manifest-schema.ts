import { z } from 'zod'
import { CAPABILITIES, DIFFICULTIES, GRADERS, METRICS, MODES } from '../catalog/vocabulary.js'
import { judgeTermsSchema } from './judgement-schema.js'
import { formatVersion, layer, sandboxKind, trialIdentitySchema } from './trial-schema.js'

export const evalLabelsSchema = z.object({
  name: z.string(),
  mode: z.enum(MODES),
  capability: z.enum(CAPABILITIES),
  difficulty: z.enum(DIFFICULTIES),
  metricIds: z.array(z.enum(METRICS)),
  gradedBy: z.enum(GRADERS),
})

const hashByEval = z.record(z.string(), z.string())

const shardSchema = z.object({
  index: z.int().min(1),
  count: z.int().min(1).max(200_000),
  /** A hash of which trials went to which shard. The shards of one run share it. */
  split: z.string(),
})

export const reproducibilitySchema = z.object({
  generatedBy: z.string(),
  git: z.object({ sha: z.string(), branch: z.string(), dirty: z.boolean() }).nullable(),
  node: z.string(),
  vitest: z.string(),
  platform: z.string(),
  arch: z.string(),
  sandbox: z.object({ kind: sandboxKind, sealed: z.boolean(), reason: z.string().optional() }),
  toolPolicy: z.object({
    hiddenHostTools: z.array(z.string()),
    agentNetwork: z.literal('host'),
    webTools: z.boolean(),
  }),
  judge: judgeTermsSchema.nullable(),
  settings: z.record(z.string(), z.unknown()),
  agents: z.record(
    z.string(),
    z.object({
      layer,
      model: z.string().nullable(),
      effort: z.string().nullable(),
      maxSubagents: z.int().optional(),
      version: z.string().nullable(),
      commandHash: z.string().nullable(),
      /** In the context modes that have them. */
      contextProvider: z.string().optional(),
      maxLoops: z.int().optional(),
      instructionsFile: z.string().optional(),
      /** Of its executable's path and its endpoint. */
      launchHash: z.string().optional(),
      /** Its version or `launchHash` was another when the run was resumed. */
      changedMidRun: z.boolean().optional(),
      /** The kind of credential, never its value. */
      credential: z.enum(['variable', 'file']).nullable(),
      passedVariables: z.array(z.string()),
      /** Null for a calibration agent, which has no iterations. */
      heldToIterationBudget: z.boolean().nullable(),
    }),
  ),
  /** Of all that decides an eval's result: its file, fixture, key, template and app. */
  fixtureHashes: hashByEval,
  /** Of only what the agent is given. */
  inputHashes: hashByEval,
  promptHashes: hashByEval,
  /** Those that it holds, if it was run with `--shard` or merged from such runs. */
  shards: z.array(shardSchema).optional(),
})

/** What a run set out to do. It is written before the first trial, and every report starts from it. */
export const manifestSchema = z.object({
  formatVersion,
  runId: z.string(),
  startedAt: z.iso.datetime(),
  suite: z.string(),
  evals: z.record(z.string(), evalLabelsSchema),
  trials: z.array(trialIdentitySchema),
  reproducibility: reproducibilitySchema,
})

export type Manifest = z.infer<typeof manifestSchema>
export type Shard = z.infer<typeof shardSchema>
export type EvalLabels = z.infer<typeof evalLabelsSchema>
export type Reproducibility = z.infer<typeof reproducibilitySchema>
