import { z } from 'zod'
import { readJsonFile } from '../json-file.js'
import { bugReportSchema, severitySchema } from './hunt-schema.js'
import { caseFiles, toJson, writeAtomically } from './run-folder.js'

const labelSchema = bugReportSchema.extend({ matchingGuidance: z.string().optional() })
const bugLabelSchema = labelSchema.extend({ id: z.string(), severity: severitySchema })
const invalidLabelSchema = labelSchema.extend({ reason: z.string() })

/** What the judge matches a trial's findings against. */
export const labelsSchema = z.object({
  bugs: z.array(bugLabelSchema),
  invalid: z.array(invalidLabelSchema),
  /** True and rejected reports about the app's other areas. */
  elsewhere: z.array(labelSchema),
})

export type Label = z.infer<typeof labelSchema>
export type BugLabel = z.infer<typeof bugLabelSchema>
export type InvalidLabel = z.infer<typeof invalidLabelSchema>
export type Labels = z.infer<typeof labelsSchema>

export async function writeLabels(runDir: string, caseId: string, labels: Labels): Promise<void> {
  await writeAtomically(caseFiles(runDir, caseId).labels, toJson(labelsSchema.parse(labels)))
}

export function readLabels(runDir: string, caseId: string): Labels {
  return readJsonFile(caseFiles(runDir, caseId).labels, labelsSchema)
}
