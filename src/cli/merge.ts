import { existsSync, statSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import path from 'node:path'
import { renderComparison } from '../../reporters/comparison.js'
import { renderCsv } from '../../reporters/csv.js'
import type { CaseFilesOf } from '../../reporters/html/packs.js'
import { renderHtml } from '../../reporters/html/render.js'
import { renderFindings } from '../../reporters/markdown.js'
import { appendStepSummary } from '../../reporters/step-summary.js'
import { Terminal } from '../../reporters/terminal.js'
import { InputError, messageOf } from '../errors.js'
import { displayPath } from '../paths.js'
import { loadBaseline } from '../run/check-ending.js'
import { type MergeInput, mergeRuns } from '../run/merge.js'
import { locateRun, openRun } from '../run/open-run.js'
import { applyGates, describeFailures } from '../scoring/gates.js'
import { entriesOf } from '../store/entries.js'
import { readScoresCsv } from '../store/read-scores-csv.js'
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
  const inputs = located.map(({ name, place }) => readInput(name, place))
  const merged = mergeRuns(inputs, settings)

  const dir = out ?? (await createRunFolder(resultsDir, undefined))
  const report = { ...merged, runId: path.basename(dir), gates: applyGates(merged, baseline, settings) }
  await writeFiles(dir, report, inputs, caseFilesIn(located, inputs))

  const terminal = new Terminal({
    stream: flags.json ? process.stderr : process.stdout,
    live: false,
    showEveryCheck: false,
  })
  for (const warning of config.warnings) terminal.warn(warning)
  terminal.runEnded(report, dir, 'comparison.md')
  await appendStepSummary(`# QA benchmark comparison\n\n${renderFindings(report)}`, (problem) => terminal.warn(problem))
  if (flags.json) process.stdout.write(toJson(summaryFileSchema.parse(report)))
  for (const failure of describeFailures(report.gates)) {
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

function readInput(name: string, place: string): MergeInput {
  if (statSync(place).isFile() && !/\.json$/i.test(place)) return { name, entries: readScoresCsv(place) }
  const run = openRun(place)
  return { name, run, entries: entriesOf(run) }
}

/** A merge may renumber a trial, so its folder is found by its origin. */
function caseFilesIn(located: { place: string }[], inputs: MergeInput[]): CaseFilesOf {
  const stored = located.flatMap(({ place }, index) =>
    (inputs[index]?.entries ?? []).map(({ origin, trial }) => [origin, caseFiles(place, trial.caseId)] as const),
  )
  const byOrigin = new Map(stored.filter(([, files]) => existsSync(files.dir)))
  return ({ origin = '' }) => byOrigin.get(origin)
}

async function writeFiles(dir: string, report: Report, inputs: MergeInput[], filesOf: CaseFilesOf): Promise<void> {
  // A row of a CSV lacks most of what run.json says of a trial.
  const isComplete = inputs.every(({ run }) => run)
  const files = {
    'comparison.md': renderComparison(report, inputs),
    'summary.json': toJson(summaryFileSchema.parse(report)),
    'scores.csv': renderCsv(report),
    ...(isComplete ? { 'run.json': toJson(runFileSchema.parse(report)) } : {}),
    ...(isComplete ? { 'report.html': await renderHtml(report, filesOf) } : {}),
  }
  try {
    for (const [name, content] of Object.entries(files)) await writeAtomically(path.join(dir, name), content)
    if (!isComplete) for (const name of ['run.json', 'report.html']) await rm(path.join(dir, name), { force: true })
  } catch (error) {
    throw new InputError(`Cannot write to ${displayPath(dir)}: ${messageOf(error)}`)
  }
}
