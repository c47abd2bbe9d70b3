import path from 'node:path'
import { type Report, runFileSchema, summaryFileSchema } from '../src/store/report-schema.js'
import { caseFiles, type REPORT_NAMES, toJson, writeAtomically } from '../src/store/run-folder.js'
import { renderCsv } from './csv.js'
import { renderMarkdown } from './markdown.js'

const REPORT_FILES: Record<
  (typeof REPORT_NAMES)[number],
  (report: Report, runDir: string) => string | Promise<string>
> = {
  'scores.md': renderMarkdown,
  'scores.csv': renderCsv,
  'summary.json': (report) => toJson(summaryFileSchema.parse(report)),
  'run.json': (report) => toJson(runFileSchema.parse(report)),
  'report.html': async (report, runDir) =>
    (await import('./html/render.js')).renderHtml(report, ({ caseId }) => caseFiles(runDir, caseId)),
}

export async function writeReports(runDir: string, report: Report): Promise<void> {
  for (const [name, render] of Object.entries(REPORT_FILES))
    await writeAtomically(path.join(runDir, name), await render(report, runDir))
}
