import { resolveInTree } from '../../workspace/links.js'
import { textOf } from '../../workspace/tree.js'
import { type Guard, STYLE_CAP } from '../grader.js'

/** Trips when a document that the task asks for is absent or blank, which would go unnoticed without a judge. */
export function writesDocument(file: string): Guard {
  return {
    kind: 'guard',
    id: 'writes-document',
    cap: STYLE_CAP,
    inspect: ({ after }) =>
      textOf(after, resolveInTree(after, file) ?? file)?.trim() ? [] : [`${file} was not written`],
  }
}
