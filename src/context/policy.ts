import type { ContextHints } from '../catalog/context-hints.js'
import type { Evidence } from '../grading/grader.js'
import { isHarmless } from '../grading/guards/only-edits.js'
import { standardGuards } from '../grading/guards/standard.js'
import { isRunnerConfig, matcherOf } from '../grading/test-files.js'
import type { EvidenceEntry } from '../store/context-schema.js'
import { diffTrees } from '../workspace/changes.js'
import { hashTree, type Tree } from '../workspace/tree.js'

/** A look at some work that needs nothing of the eval's key or checks. */
export interface Inspection {
  before: Tree
  after: Tree
  hints?: ContextHints
  editBoundary?: readonly string[]
  /** A plan may be given in the agent's answer alone. */
  needsChange?: boolean
  runVisibleTests(tree: Tree): Promise<VisibleTests>
}

export type VisibleTests = Pick<Extract<EvidenceEntry, { kind: 'test-run' }>, 'outcome' | 'detail'>

export async function inspectWork(inspection: Inspection): Promise<EvidenceEntry[]> {
  const { before, after, hints, editBoundary = [], needsChange = true } = inspection
  const treeHash = hashTree(after)
  const changes = diffTrees(before, after)
  const isForbidden = forbiddenMatcher(hints)
  const isInside = editBoundary.length > 0 ? matcherOf(editBoundary) : (): boolean => true
  const edits = changes.flatMap(({ path, kind }): EvidenceEntry[] => {
    const found = { treeHash, detail: `${path} was ${kind}` }
    if (isForbidden(path)) return [{ kind: 'prevention', cause: 'forbidden-edit', ...found }]
    return isInside(path) || isHarmless(path, kind) ? [] : [{ kind: 'review', cause: 'outside-boundary', ...found }]
  })
  // The standard guards read only the two trees.
  const evidence = { before, after, changes } as Evidence
  const offences = (await Promise.all(standardGuards().map((guard) => guard.inspect(evidence)))).flat()
  const idle = needsChange && changes.length === 0 ? ['nothing was changed'] : []
  return [
    ...edits,
    ...offences.map((detail): EvidenceEntry => ({ kind: 'prevention', cause: 'policy', treeHash, detail })),
    ...idle.map((detail): EvidenceEntry => ({ kind: 'prevention', cause: 'no-change', treeHash, detail })),
    { kind: 'test-run', treeHash, ...(await inspection.runVisibleTests(after)) },
  ]
}

function forbiddenMatcher({ forbidden, negativeExamples = [] }: Partial<ContextHints> = {}): (file: string) => boolean {
  const globs = [...(forbidden ?? []), ...negativeExamples]
  const isListed = globs.length > 0 ? matcherOf(globs) : (): boolean => false
  return (file) => isListed(file) || (!forbidden && isRunnerConfig(file))
}
