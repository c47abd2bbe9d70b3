import { z } from 'zod'
import { readJsonFile } from '../json-file.js'
import { caseFiles, toJson, writeAtomically } from './run-folder.js'
import { FORMAT_VERSION, formatVersion } from './trial-schema.js'

const evidenceSchema = z.object({
  task: z.string(),
  failureLog: z.string(),
  diff: z.string(),
  finalAnswer: z.string(),
  /** Empty for an agent that gave no events. */
  actions: z.string(),
  executedResults: z.string(),
})

const judgeRequestSchema = z.object({
  passCriteria: z.array(z.string()).min(1),
  failCriteria: z.array(z.string()),
  metricIds: z.array(z.string()),
  evidence: evidenceSchema,
})

/** All that a judge needs for one trial, so that judging needs neither the agent nor the fixture. */
export type JudgeRequest = z.infer<typeof judgeRequestSchema>

export async function writeJudgeRequest(runDir: string, caseId: string, request: JudgeRequest): Promise<void> {
  await writeAtomically(caseFiles(runDir, caseId).judgeRequest, toJson({ formatVersion: FORMAT_VERSION, ...request }))
}

export function readJudgeRequest(runDir: string, caseId: string): JudgeRequest {
  return readJsonFile(caseFiles(runDir, caseId).judgeRequest, judgeRequestSchema.extend({ formatVersion }))
}
