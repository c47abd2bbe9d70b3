import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { InputError } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { displayPath } from '../paths.js'
import { oneLine } from '../text.js'
import type { Change } from '../workspace/changes.js'
import { type TreeEntry, writeTree } from '../workspace/tree.js'
import { contextWorkSchema } from './context-schema.js'
import { huntWorkSchema } from './hunt-schema.js'
import { observationSchema } from './observation-schema.js'
import { caseFiles, toJson, writeAtomically } from './run-folder.js'
import { FORMAT_VERSION, formatVersion, sandboxKind } from './trial-schema.js'

const relativePath = z.string().refine((file) => file.split('/').every((name) => !['', '.', '..'].includes(name)))

const endingSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('exited'), exitCode: z.int() }),
  z.object({ kind: z.literal('timed-out'), limitSeconds: z.number() }),
  z.object({ kind: z.literal('too-large'), excess: z.string() }),
])

const workFileSchema = z.object({
  formatVersion,
  inputHash: z.string(),
  sandbox: sandboxKind,
  ending: endingSchema,
  durationMs: z.number(),
  warnings: z.array(z.string()),
  observation: observationSchema.optional(),
  hunt: huntWorkSchema.optional(),
  context: contextWorkSchema.optional(),
  changes: z.array(
    z.object({
      path: relativePath,
      kind: z.enum(['added', 'modified', 'deleted']),
      executable: z.boolean().optional(),
      /** Links are only described: a real one in a run folder could lead anywhere. */
      linkTo: z.string().optional(),
    }),
  ),
})

type WorkFile = z.infer<typeof workFileSchema>

/** What an agent left behind. It is all that grading needs, so a stored trial can be graded without its agent. */
export type Work = Omit<WorkFile, 'formatVersion' | 'changes'> & { changes: Change[] }

export async function writeWork(runDir: string, caseId: string, work: Work): Promise<void> {
  const files = caseFiles(runDir, caseId)
  const contents = new Map<string, TreeEntry>()
  const changes = work.changes.map((change): WorkFile['changes'][number] => {
    if (change.kind === 'deleted') return change
    const { entry, ...described } = change
    if (entry.type === 'link') return { ...described, linkTo: entry.target }
    contents.set(change.path, { ...entry, executable: false })
    return { ...described, executable: entry.executable }
  })
  if (contents.size > 0) await writeTree(files.changes, contents)
  await writeAtomically(files.work, toJson({ formatVersion: FORMAT_VERSION, ...work, changes }))
}

export async function readWork(runDir: string, caseId: string): Promise<Work | undefined> {
  const files = caseFiles(runDir, caseId)
  if (!existsSync(files.work)) return undefined
  const { formatVersion: _, ...stored } = readJsonFile(files.work, workFileSchema)
  const changes: Change[] = []
  for (const { kind, path: file, executable = false, linkTo } of stored.changes) {
    if (kind === 'deleted') changes.push({ kind, path: file })
    else if (linkTo !== undefined) changes.push({ kind, path: file, entry: { type: 'link', target: linkTo } })
    else {
      const copy = path.join(files.changes, file)
      if (!existsSync(copy))
        throw new InputError(`${oneLine(displayPath(copy), 800)} is missing, so this copy of the run is not whole.`)
      const content = await readFile(copy)
      changes.push({ kind, path: file, entry: { type: 'file', content, executable } })
    }
  }
  return { ...stored, changes }
}
