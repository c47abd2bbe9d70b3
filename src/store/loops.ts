import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import path from 'node:path'
import { pipeline } from 'node:stream/promises'
import { z } from 'zod'
import { readJsonFile } from '../json-file.js'
import { type EvidenceEntry, evidenceEntrySchema } from './context-schema.js'
import type { FailedAttempt } from './observation-schema.js'
import { caseFiles, toJson, writeAtomically } from './run-folder.js'
import { readWork, type Work, writeWork } from './work.js'

// Each attempt of a repair loop is stored like a case of its own, so that a resumed loop repeats none.

const STREAMS = ['transcript', 'stderr', 'events'] as const

export function loopCase(caseId: string, attempt: number): string {
  return path.join(caseId, 'loops', String(attempt))
}

/** Moves the logs of the attempt that just ended out of the way of the next. */
export async function keepLoop(runDir: string, caseId: string, attempt: number, work: Work): Promise<void> {
  const [from, to] = [caseFiles(runDir, caseId), caseFiles(runDir, loopCase(caseId, attempt))]
  await rm(to.dir, { recursive: true, force: true })
  await mkdir(to.dir, { recursive: true })
  for (const name of [...STREAMS, 'prompt', 'trajectory'] as const) {
    if (existsSync(from[name])) await rename(from[name], to[name])
  }
  await writeWork(runDir, loopCase(caseId, attempt), work)
}

/** A flaky test could otherwise end a resumed loop before an attempt that was already paid for. */
export async function verifiedOnce(
  runDir: string,
  attemptCase: string,
  verify: () => Promise<EvidenceEntry[]>,
): Promise<EvidenceEntry[]> {
  const file = path.join(caseFiles(runDir, attemptCase).dir, 'ledger.json')
  if (existsSync(file)) return readJsonFile(file, z.array(evidenceEntrySchema))
  const entries = await verify()
  await writeAtomically(file, toJson(entries))
  return entries
}

/** Gives the case the first prompt, and the logs of all attempts in a row. */
export async function joinLoopLogs(runDir: string, caseId: string, attempts: number): Promise<void> {
  const loops = Array.from({ length: attempts }, (_, index) => caseFiles(runDir, loopCase(caseId, index + 1)))
  for (const name of [...STREAMS, 'prompt'] as const) {
    const parts = (name === 'prompt' ? loops.slice(0, 1) : loops).map((files) => files[name]).filter(existsSync)
    if (parts.length === 0) continue
    await pipeline(
      async function* () {
        for (const part of parts) yield* createReadStream(part)
      },
      createWriteStream(caseFiles(runDir, caseId)[name]),
    )
  }
}

/** The attempts of a loop that has not ended. They have no result yet, and they cost money. */
export async function unfinishedLoopsOf(runDir: string, caseId: string): Promise<FailedAttempt[]> {
  const attempts: FailedAttempt[] = []
  if (existsSync(caseFiles(runDir, caseId).work)) return attempts
  for (;;) {
    const { observation, durationMs = 0 } = (await readWork(runDir, loopCase(caseId, attempts.length + 1))) ?? {}
    if (!observation) return attempts
    const message = `attempt ${attempts.length + 1} of a loop that did not end`
    attempts.push({ cause: 'interrupted', message, durationMs, tokenUsage: observation.tokenUsage })
  }
}
