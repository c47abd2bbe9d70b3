import { existsSync, readdirSync } from 'node:fs'
import { mkdir, rename } from 'node:fs/promises'
import path from 'node:path'
import { readJsonFile } from '../json-file.js'
import { byNaturalOrder } from '../text.js'
import { type FailedAttempt, failedAttemptSchema } from './observation-schema.js'
import { caseFiles, toJson, writeAtomically } from './run-folder.js'

/** Moves the logs of a launch that gave no result out of the way of the next one. */
export async function keepFailedAttempt(runDir: string, caseId: string, attempt: FailedAttempt): Promise<void> {
  const { attempts, transcript, stderr, events, trajectory, findings } = caseFiles(runDir, caseId)
  const dir = path.join(attempts, String(readFailedAttempts(runDir, caseId).length + 1))
  await mkdir(dir, { recursive: true })
  for (const file of [transcript, stderr, events, trajectory, findings].filter(existsSync)) {
    await rename(file, path.join(dir, path.basename(file)))
  }
  await writeAtomically(path.join(dir, 'attempt.json'), toJson(attempt))
}

export function readFailedAttempts(runDir: string, caseId: string): FailedAttempt[] {
  const { attempts } = caseFiles(runDir, caseId)
  return (existsSync(attempts) ? readdirSync(attempts) : [])
    .sort(byNaturalOrder)
    .map((number) => path.join(attempts, number, 'attempt.json'))
    .filter(existsSync)
    .map((file) => readJsonFile(file, failedAttemptSchema))
}
