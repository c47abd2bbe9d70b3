import path from 'node:path'
import { z } from 'zod'
import { isTestFile } from '../grading/test-files.js'
import { parseObject } from '../json-file.js'
import type { BugReport } from '../store/hunt-schema.js'
import { byNaturalOrder } from '../text.js'
import { overlay, type Tree, textFile, textOf } from '../workspace/tree.js'

export const FINDINGS_FOLDER = 'findings'
export const MOST_FINDINGS = 100

const LONGEST_TEXT = 2000
const MOST_STEPS = 30

/** `findings/<id>.json`, and its script beside it. */
const REPORT_FILE = /^findings\/([^/]+)\.json$/i
const SCRIPT_FILE = /^findings\/([^/]+)\.(?:spec|test)\.[cm]?[jt]s$/

const IS_SOURCE = /^\s*import\b[^'"]*['"]|\brequire\(|\btest\(/m

export interface Finding {
  id: string
  report: BugReport
  /** False when its file is not a JSON object with a name. */
  isReadable: boolean
  /** The path of its reproduction in the workspace. */
  script?: string
}

const text = z
  .string()
  .catch('')
  .transform((value) => value.slice(0, LONGEST_TEXT))

// The words earn nothing in a replay, so a report is taken as it comes.
const reportSchema = z.object({
  ...{ name: text, summary: text, expected: text, actual: text },
  reproSteps: z
    .unknown()
    .optional()
    .transform((steps) => [steps].flat(2).filter((step) => typeof step === 'string'))
    .pipe(z.array(text))
    .transform((steps) => steps.slice(0, MOST_STEPS)),
})

export function findingIdOf(file: string): string | undefined {
  return (REPORT_FILE.exec(file) ?? SCRIPT_FILE.exec(file))?.[1]
}

export function isReportFile(file: string): boolean {
  return REPORT_FILE.test(file)
}

/** Each report's `reproduction` becomes a file of the workspace that is given back. */
export function readFindings(after: Tree): { findings: Finding[]; workspace: Tree } {
  const files = [...after.keys()].sort(byNaturalOrder)
  const scripts = new Map(files.filter((file) => SCRIPT_FILE.test(file)).map((file) => [findingIdOf(file), file]))
  const written = new Map<string, ReturnType<typeof textFile>>()
  const findings = files.filter(isReportFile).map((file): Finding => {
    const id = findingIdOf(file) ?? file
    const content = parseObject((textOf(after, file) ?? '').trim()) ?? {}
    // The arguments of submit_bug, saved as they are, have the report under "bug".
    const report = reportSchema.parse(z.looseObject({}).safeParse(content.bug).data ?? content)
    // Agents also put the script's path here, or a few words about it.
    const given = z.string().trim().catch('').parse(content.reproduction)
    const inline = IS_SOURCE.test(given) ? given : undefined
    const named = [given, `${FINDINGS_FOLDER}/${given}`]
      .map(path.posix.normalize)
      .find((each) => isTestFile(each) && after.has(each))
    const script = inline === undefined ? (named ?? scripts.get(id)) : `${FINDINGS_FOLDER}/${id}.spec.ts`
    if (inline !== undefined && script) written.set(script, textFile(inline))
    return { id, report: { ...report, name: report.name.trim() || id }, isReadable: report.name.trim() !== '', script }
  })
  return { findings, workspace: overlay(after, written) }
}

export function reportFile(id: string, content: object): [string, ReturnType<typeof textFile>] {
  return [`${FINDINGS_FOLDER}/${id}.json`, textFile(`${JSON.stringify(content, null, 2)}\n`)]
}
