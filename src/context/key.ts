import { existsSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { foldersInKey } from '../agents/calibration.js'
import { workspacePath } from '../catalog/context-hints.js'
import type { Fixture } from '../catalog/fixture.js'
import { InputError } from '../errors.js'
import { matcherOf } from '../grading/test-files.js'
import { readJsonFile } from '../json-file.js'
import { displayPath } from '../paths.js'
import { readSourceTree } from '../workspace/provision.js'
import type { Tree } from '../workspace/tree.js'

const keySchema = z.strictObject({
  /** Paths or globs. A glob stands for files that are alike, and one of them recalls it. */
  relevantFiles: z.array(workspacePath).default([]),
  /** What a right solution may change, besides what the references do. */
  mayEdit: z.array(workspacePath).default([]),
})

export type ContextKey = z.infer<typeof keySchema>

function keyFileOf({ keyDir }: Pick<Fixture, 'keyDir'>): string {
  return path.join(keyDir, 'context.json')
}

export function contextKeyOf(fixture: Pick<Fixture, 'keyDir'>): ContextKey {
  return existsSync(keyFileOf(fixture)) ? readJsonFile(keyFileOf(fixture), keySchema) : keySchema.parse({})
}

/** A name that matches nothing would lower every provider's recall. */
export function checkContextKey(fixture: Fixture, workspace: Tree): void {
  const lost = contextKeyOf(fixture).relevantFiles.find((glob) => ![...workspace.keys()].some(matcherOf(glob)))
  if (lost) throw new InputError(`${displayPath(keyFileOf(fixture))} names "${lost}", which is not in the workspace.`)
}

export function retrievalScores(
  selected: readonly string[],
  relevant: readonly string[],
  k: number,
): { recall: number; precision: number } {
  const top = selected.slice(0, k)
  return {
    recall: relevant.filter((glob) => top.some(matcherOf(glob))).length / relevant.length,
    precision: top.filter(matcherOf(relevant)).length / k,
  }
}

/** The files that the references write. */
export async function referenceEditsOf(fixture: Fixture): Promise<string[]> {
  const folders = foldersInKey(fixture, 'reference*').map((folder) => path.join(fixture.keyDir, folder))
  return (await Promise.all(folders.map(readSourceTree))).flatMap((tree) => [...tree.keys()])
}
