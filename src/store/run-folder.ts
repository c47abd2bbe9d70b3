import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { glob } from 'tinyglobby'
import { hasCode, InputError, messageOf } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { type Manifest, manifestSchema } from './manifest-schema.js'
import { type TrialRecord, trialRecordSchema } from './trial-schema.js'

/** Makes the folder of a run. Without a name it gets the time, and never shares a folder with another run. */
export async function createRunFolder(resultsDir: string, runId: string | undefined): Promise<string> {
  try {
    await mkdir(path.join(resultsDir, runId ?? ''), { recursive: true })
  } catch (error) {
    throw new InputError(`BENCHMARK_RESULTS_DIR leads to ${resultsDir}, which cannot be written: ${messageOf(error)}`)
  }
  if (runId !== undefined) return path.join(resultsDir, runId)

  const timestamp = new Date().toISOString().slice(0, 19).replaceAll(':', '-')
  for (let attempt = 1; ; attempt++) {
    const runDir = path.join(resultsDir, attempt === 1 ? timestamp : `${timestamp}_${attempt}`)
    try {
      await mkdir(runDir)
      return runDir
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error
    }
  }
}

export function caseFiles(runDir: string, caseId: string): Record<CaseFile, string> {
  const dir = path.join(runDir, 'cases', caseId)
  return {
    dir,
    trial: path.join(dir, 'trial.json'),
    work: path.join(dir, 'work.json'),
    changes: path.join(dir, 'changes'),
    diff: path.join(dir, 'changes.diff'),
    judgeRequest: path.join(dir, 'judge-request.json'),
    findings: path.join(dir, 'findings.json'),
    labels: path.join(dir, 'labels.json'),
    prompt: path.join(dir, 'prompt.md'),
    transcript: path.join(dir, 'transcript.log'),
    events: path.join(dir, 'events.ndjson'),
    trajectory: path.join(dir, 'trajectory.json'),
    attempts: path.join(dir, 'attempts'),
    stderr: path.join(dir, 'stderr.log'),
  }
}

type CaseFile =
  | 'dir'
  | 'trial'
  | 'work'
  | 'changes'
  | 'diff'
  | 'judgeRequest'
  | 'findings'
  | 'labels'
  | 'prompt'
  | 'transcript'
  | 'stderr'
  | 'events'
  | 'trajectory'
  | 'attempts'

/** A reader sees the old file or the new one, whenever the writer is killed. */
export async function writeAtomically(file: string, content: string): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`
  await mkdir(path.dirname(file), { recursive: true })
  try {
    await writeFile(draft, content)
    await rename(draft, file)
  } catch (error) {
    await rm(draft, { force: true })
    throw error
  }
}

/** What writers that were killed left. */
export async function removeDrafts(runDir: string): Promise<void> {
  const drafts = await glob(['*.*-*-*-*-*.tmp', 'cases/*/*.*-*-*-*-*.tmp'], { cwd: runDir, absolute: true })
  for (const draft of drafts) await rm(draft, { force: true })
}

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}

export async function writeTrial(runDir: string, record: TrialRecord): Promise<void> {
  await writeAtomically(caseFiles(runDir, record.caseId).trial, toJson(trialRecordSchema.parse(record)))
}

export function readTrial(runDir: string, caseId: string): TrialRecord | undefined {
  const { trial } = caseFiles(runDir, caseId)
  return existsSync(trial) ? readJsonFile(trial, trialRecordSchema) : undefined
}

export async function writeManifest(runDir: string, manifest: Manifest): Promise<void> {
  await writeAtomically(path.join(runDir, 'manifest.json'), toJson(manifestSchema.parse(manifest)))
}

export function readManifest(runDir: string): Manifest | undefined {
  const file = path.join(runDir, 'manifest.json')
  return existsSync(file) ? readJsonFile(file, manifestSchema) : undefined
}

export const REPORT_NAMES = ['scores.md', 'scores.csv', 'summary.json', 'run.json', 'report.html'] as const
