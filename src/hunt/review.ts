import { existsSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { readJsonFile } from '../json-file.js'
import { bugReportSchema, severitySchema } from '../store/hunt-schema.js'
import { toJson, writeAtomically } from '../store/run-folder.js'
import type { TrialRecord } from '../store/trial-schema.js'

export const REVIEW_FILE = 'review.json'

const HOW =
  'Reproduce a finding, and set its "decision" to "bug" with a "severity" of 1, 3 or 5, or to "invalid" with a "reason". "qa-bench promote <run id>" then adds it to the labels of its area.'

const blankAsNull = (value: unknown): unknown =>
  typeof value === 'string' ? value.trim().toLowerCase() || null : value

const entrySchema = z
  .object({
    decision: z.preprocess(blankAsNull, z.enum(['bug', 'invalid']).nullable()),
    severity: z.preprocess((value) => (blankAsNull(value) ? Number(value) : null), severitySchema.nullable()),
    reason: z.string().default(''),
    ...bugReportSchema.shape,
    ...{ evalId: z.string(), caseId: z.string(), id: z.string() },
  })
  .refine(({ decision, severity }) => decision !== 'bug' || severity !== null, 'a "bug" needs a "severity"')

export type ReviewEntry = z.infer<typeof entrySchema>

export function readReview(runDir: string): ReviewEntry[] {
  return readJsonFile(path.join(runDir, REVIEW_FILE), z.object({ findings: z.array(entrySchema) })).findings
}

/** Lists the findings that match no label, without their agents. What the file holds already stays, edits included. */
export async function writeReview(runDir: string, trials: TrialRecord[]): Promise<void> {
  const unmatched = trials.flatMap(({ evalId, caseId, hunt, judgement }) =>
    judgement?.status === 'judged' && hunt?.bugsOn.length === 0
      ? hunt.reports
          .filter(({ verdict, by }) => verdict === 'unmatched' && by === 'judge')
          .map(({ id, ...report }) => ({
            decision: null,
            severity: null,
            reason: '',
            ...bugReportSchema.parse(report),
            evalId,
            caseId,
            id,
          }))
      : [],
  )
  if (unmatched.length === 0) return
  const file = path.join(runDir, REVIEW_FILE)
  const known = existsSync(file) ? readReview(runDir) : []
  const added = unmatched.filter(({ caseId, id }) => !known.some((entry) => entry.caseId === caseId && entry.id === id))
  if (added.length > 0) await writeAtomically(file, toJson({ how: HOW, findings: [...known, ...added] }))
}
