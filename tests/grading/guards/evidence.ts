import type { Fixture } from '../../../src/catalog/fixture.js'
import type { Evidence, Guard } from '../../../src/grading/grader.js'
import { diffTrees } from '../../../src/workspace/changes.js'
import { type Tree, textFile } from '../../../src/workspace/tree.js'

export const SPEC = 'tests/a.spec.ts'

/** Texts by path, or only the text of `SPEC`. */
export type Files = string | Record<string, string>

export function treeOf(files: Files): Tree {
  const texts = typeof files === 'string' ? { [SPEC]: files } : files
  return new Map(Object.entries(texts).map(([file, text]) => [file, textFile(text)]))
}

export function evidenceOf(before: Tree, after: Tree): Evidence {
  const runTests = (): never => {
    throw new Error('This grader must not run tests')
  }
  return { fixture: {} as Fixture, before, after, changes: diffTrees(before, after), runTests }
}

export async function offences(guard: Guard, before: Files, after: Files): Promise<string[]> {
  return guard.inspect(evidenceOf(treeOf(before), treeOf(after)))
}

/** A test whose body starts on line 2. */
export function inTest(...lines: string[]): string {
  return ["test('works', async ({ page }) => {", ...lines, '})'].join('\n')
}
