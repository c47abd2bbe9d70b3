import { contextHintsSchema, K_OF_TASK_TYPE, taskTypeOf } from '../catalog/context-hints.js'
import type { Fixture } from '../catalog/fixture.js'
import { InputError, messageOf } from '../errors.js'
import { type ContextPack, type EvidenceEntry, providedPackSchema } from '../store/context-schema.js'
import { hashTree, sha256, type Tree } from '../workspace/tree.js'
import { textsOf } from './project.js'
import type { ContextProvider, ContextRequest } from './provider.js'

const MOST_REJECTED = 20

export type Task = Pick<Fixture, 'task' | 'mode' | 'contextHints'> & { log?: string }

export function requestFor({ task, mode, log, contextHints }: Task, tree: Tree): ContextRequest {
  const { negativeExamples, regressions, annotations } = contextHints ?? contextHintsSchema.parse({})
  const taskType = taskTypeOf(mode, contextHints)
  const hints = { negativeExamples, regressions, annotations }
  return { task, log, mode, taskType, k: K_OF_TASK_TYPE[taskType], files: textsOf(tree), ...hints }
}

/** Asks a provider, and holds it to the workspace and to K. */
export async function fetchPack(provider: ContextProvider, request: ContextRequest): Promise<ContextPack> {
  const reject = (problem: string): never => {
    throw new InputError(`The context provider "${provider.name}" ${problem}`)
  }
  const { files, k } = request
  const startedAt = performance.now()
  const answer = await (async () => provider.provide(request))().catch((error) => reject(`threw: ${messageOf(error)}`))
  const durationMs = performance.now() - startedAt
  const { data: pack, error } = providedPackSchema.safeParse(answer)
  if (!pack) return reject(`gave no pack: "${error.issues[0]?.path.join('.')}": ${error.issues[0]?.message}`)

  const stranger = pack.selected.find(({ path }) => !files.has(path))
  if (stranger) reject(`selected "${stranger.path}", which is not a file of the workspace.`)
  const selected = [...new Map(pack.selected.map((file) => [file.path, file])).values()].slice(0, k)
  const hashes = Object.fromEntries(selected.map(({ path }) => [path, sha256(files.get(path) ?? '')]))
  const rejected = pack.rejected.slice(0, MOST_REJECTED)
  return { ...pack, selected, rejected, provider: provider.name, k, hashes, durationMs }
}

/** The selected files that have changed since. */
export function staleFilesIn({ hashes }: ContextPack, tree: Tree): string[] {
  const texts = textsOf(tree)
  return Object.keys(hashes).filter((file) => !texts.has(file) || sha256(texts.get(file) ?? '') !== hashes[file])
}

/** What stands against working from this pack on this tree. */
export function doubtsAbout(pack: ContextPack, tree: Tree): EvidenceEntry[] {
  const treeHash = hashTree(tree)
  const stale = staleFilesIn(pack, tree).map(
    (file): EvidenceEntry => ({ kind: 'review', cause: 'stale-context', treeHash, detail: `${file} has changed` }),
  )
  const problems = pack.problems.map(
    ({ cause, detail }): EvidenceEntry =>
      cause === 'missing-command'
        ? { kind: 'prevention', cause, treeHash, detail }
        : { kind: 'review', cause, treeHash, detail },
  )
  return [...problems, ...stale]
}
