import { existsSync, statSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import path from 'node:path'
import { areaTotalsTables, renderAreaComparison, renderComparison } from '../../reporters/comparison.js'
import { renderCsv } from '../../reporters/csv.js'
import type { CaseFilesOf } from '../../reporters/html/packs.js'
import { renderHtml } from '../../reporters/html/render.js'
import { HUNT_NOTE } from '../../reporters/hunt-tables.js'
import { renderFindings } from '../../reporters/markdown.js'
import { appendStepSummary } from '../../reporters/step-summary.js'
import { Terminal } from '../../reporters/terminal.js'
import { InputError, messageOf } from '../errors.js'
import { displayPath } from '../paths.js'
import { loadBaseline } from '../run/check-ending.js'
import { mergeRuns } from '../run/merge.js'
import { type AreaInput, compareAreas } from '../run/merge-areas.js'
import type { MergeInput } from '../run/merge-input.js'
import { locateRun, openRun } from '../run/open-run.js'
import { applyGates, describeFailures } from '../scoring/gates.js'
import { readCsvTable } from '../store/csv-table.js'
import { entriesOf } from '../store/entries.js'
import { AREA_CSV_COLUMNS, huntRowsIn } from '../store/read-area-csv.js'
import { readScoresCsv, SCORES_CSV_COLUMNS } from '../store/read-scores-csv.js'
import { type Report, runFileSchema, summaryFileSchema } from '../store/report-schema.js'
import { caseFiles, createRunFolder, toJson, writeAtomically } from '../store/run-folder.js'
import { projectConfig } from './project-config.js'

export async function merge(cwd: string, names: string[], flags: { out?: string; json?: boolean }): Promise<void> {
  const { root, config } = await projectConfig(cwd)
  const { settings, resultsDir } = config
  const baseline = loadBaseline(root, settings)
  const located = names.map((name) => ({ name, place: locateRun(name, cwd, resultsDir) }))
  const out = flags.out === undefined ? undefined : path.resolve(cwd, flags.out)
  if (
    out &&
    wouldOverwrite(
      out,
      located.map(({ place }) => place),
    )
  ) {
    throw new InputError(
      `--out is "${flags.out}", but it takes a folder where no input and no run's file would be overwritten.`,
    )
  }
  const read = located.map(({ name, place }) => readInput(name, place))
  const [inputs, imported] = [read.filter((input) => 'entries' in input), read.filter((input) => 'rows' in input)]
  const merged = inputs.length > 0 ? mergeRuns(inputs, settings) : undefined
  const areas = imported.length > 0 ? compareAreas(imported, merged) : undefined

  const dir = out ?? (await createRunFolder(resultsDir, undefined))
  const report = merged && { ...merged, runId: path.basename(dir), gates: applyGates(merged, baseline, settings) }
  const page = report ? renderComparison(report, inputs) : '# QA benchmark comparison\n'
  await writeFiles(dir, {
    'comparison.md': areas ? `${page}\n${renderAreaComparison(areas)}` : page,
    ...(report && (await filesOfRuns(report, inputs))),
  })

  const terminal = new Terminal({
    stream: flags.json ? process.stderr : process.stdout,
    live: false,
    showEveryCheck: false,
  })
  for (const table of areas ? areaTotalsTables(areas) : []) terminal.table(table)
  for (const warning of [...config.warnings, ...(areas?.warnings ?? [])]) terminal.warn(warning)
  if (report) {
    terminal.runEnded(report, dir, 'comparison.md')
    await appendStepSummary(`# QA benchmark comparison\n\n${renderFindings(report)}`, (problem) =>
      terminal.warn(problem),
    )
  } else terminal.print('', HUNT_NOTE, `Results: ${displayPath(dir)}/comparison.md`)
  if (flags.json) {
    const totals = (areas ?? report?.hunts)?.totals
    process.stdout.write(toJson({ ...(report && summaryFileSchema.parse(report)), totals }))
  }
  for (const failure of describeFailures(report?.gates ?? [])) {
    console.error(`qa-bench: ${failure}`)
    process.exitCode = 1
  }
}

/** Only an earlier merge may be replaced, and not one that is being read. */
function wouldOverwrite(out: string, inputs: string[]): boolean {
  const files = ['run.json', 'summary.json', 'scores.csv', 'manifest.json'].map((name) => path.join(out, name))
  if (inputs.some((input) => input === out || files.includes(input))) return true
  return files.some((file) => existsSync(file)) && !existsSync(path.join(out, 'comparison.md'))
}

type LocatedInput = MergeInput & { place: string }

function readInput(name: string, place: string): LocatedInput | AreaInput {
  if (statSync(place).isFile() && !/\.json$/i.test(place)) {
    const table = readCsvTable(place, SCORES_CSV_COLUMNS, AREA_CSV_COLUMNS)
    if (table.columns === AREA_CSV_COLUMNS) return { name, rows: huntRowsIn(place, table) }
    return { name, place, entries: readScoresCsv(place, table) }
  }
  const run = openRun(place)
  return { name, place, run, entries: entriesOf(run) }
}

/** A merge may renumber a trial, so its folder is found by its origin. */
function caseFilesIn(inputs: LocatedInput[]): CaseFilesOf {
  const stored = inputs.flatMap(({ place, entries }) =>
    entries.map(({ origin, trial }) => [origin, caseFiles(place, trial.caseId)] as const),
  )
  const byOrigin = new Map(stored.filter(([, files]) => existsSync(files.dir)))
  return ({ origin = '' }) => byOrigin.get(origin)
}

async function filesOfRuns(report: Report, inputs: LocatedInput[]): Promise<Record<string, string>> {
  // A row of a CSV lacks most of what run.json says of a trial.
  const isComplete = inputs.every(({ run }) => run)
  return {
    'summary.json': toJson(summaryFileSchema.parse(report)),
    'scores.csv': renderCsv(report),
    ...(isComplete ? { 'run.json': toJson(runFileSchema.parse(report)) } : {}),
    ...(isComplete ? { 'report.html': await renderHtml(report, caseFilesIn(inputs)) } : {}),
  }
}

/** What an earlier merge wrote there, and this one does not, is removed. */
async function writeFiles(dir: string, files: Record<string, string>): Promise<void> {
  const outdated = ['summary.json', 'scores.csv', 'run.json', 'report.html'].filter((name) => !(name in files))
  try {
    for (const [name, content] of Object.entries(files)) await writeAtomically(path.join(dir, name), content)
    for (const name of outdated) await rm(path.join(dir, name), { force: true })
  } catch (error) {
    throw new InputError(`Cannot write to ${displayPath(dir)}: ${messageOf(error)}`)
  }
}
