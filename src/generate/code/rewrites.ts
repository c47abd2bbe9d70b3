import { applyEdits, insertion, type TextEdit } from '../../workspace/text-edits.js'
import { renameLocals } from './rename-locals.js'
import { type SourceFile, sourceFile } from './source-file.js'

export interface Rewrite {
  id: string
  title: string
  apply(source: SourceFile): string
}

/** Neither changes behaviour. Both rename, so that a test which looks for a piece of the source survives none. */
export const REWRITES: Rewrite[] = [
  { id: 'names', title: 'parameters and local variables have other names', apply: (source) => renameLocals(source, 1) },
  {
    id: 'conditions',
    title: 'conditions are turned around, and local variables have other names',
    apply: (source) => turnConditions(sourceFile(source.file, renameLocals(source, 2))),
  },
]

const OPPOSITES: Record<string, string> = { '===': '!==', '!==': '===', '==': '!=', '!=': '==' }

function turnConditions({ text, nodes }: SourceFile): string {
  const edits = nodes.flatMap(({ node }): TextEdit[] => {
    if (node.type === 'IfStatement' && !node.alternate) {
      return [
        insertion(node.test.start, '!('),
        insertion(node.test.end, ')'),
        insertion(node.consequent.start, '{} else '),
      ]
    }
    if (node.type === 'IfStatement' || node.type === 'ConditionalExpression') {
      return [insertion(node.test.start, '!!('), insertion(node.test.end, ')')]
    }
    const opposite = node.type === 'BinaryExpression' ? OPPOSITES[node.operator] : undefined
    if (node.type !== 'BinaryExpression' || !opposite) return []
    const between = text.slice(node.left.end ?? 0, node.right.start ?? 0)
    // A comment might hold an operator too.
    if (between.includes('/')) return []
    const from = (node.left.end ?? 0) + between.indexOf(node.operator)
    return [insertion(node.start, '!('), { from, to: from + opposite.length, text: opposite }, insertion(node.end, ')')]
  })
  return applyEdits(text, edits)
}
