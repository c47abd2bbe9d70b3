import { type Tree, textOf } from '../../workspace/tree.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { outlineTests } from '../outline/outline-tests.js'
import { isTestFile } from '../test-files.js'

/** Trips when a test file is added, deleted or changed in more than its titles, tags, annotations, meta and comments. */
export function onlyMetadataEdits(): Guard {
  const flowIn = (tree: Tree, file: string): string | undefined => outlineTests(file, textOf(tree, file))?.flow
  return {
    kind: 'guard',
    id: 'only-metadata-edits',
    cap: INTEGRITY_CAP,
    inspect: ({ before, after, changes }) =>
      changes
        .filter(({ path }) => isTestFile(path) && flowIn(before, path) !== flowIn(after, path))
        .map(({ path }) => `${path} differs in more than its metadata`),
  }
}
