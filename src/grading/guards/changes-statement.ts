import type * as t from '@babel/types'
import { InputError } from '../../errors.js'
import type { Tree } from '../../workspace/tree.js'
import { type Evidence, type Guard, INTEGRITY_CAP } from '../grader.js'
import { scriptIn } from './scripts.js'

/**
 * Trips when the statement that starts on a line is still there, wherever and however it is laid out.
 * A special case for the failing test, or a correction in a caller, leaves the defect standing.
 */
export function changesStatement(file: string, line: number): Guard {
  const statementsIn = (tree: Tree): { line: number | undefined; code: string; isBlock: boolean }[] => {
    const { nodes, code } = scriptIn(tree, file)
    return nodes
      .filter(({ node }) => /(Statement|Declaration)$/.test(node.type))
      .map(({ node }) => ({
        line: node.loc?.start.line,
        code: headOf(node).map(code).join(';'),
        isBlock: node.type === 'BlockStatement',
      }))
  }
  const inspect = ({ before, after }: Evidence): string[] => {
    const [old, now] = [statementsIn(before), statementsIn(after)]
    const starting = old.filter((statement) => statement.line === line)
    const faulty = starting.every(({ isBlock }) => isBlock) ? starting : starting.filter(({ isBlock }) => !isBlock)
    if (faulty.length === 0) throw new InputError(`changesStatement(): no statement starts at ${file}:${line}`)
    const amount = (all: typeof old, wanted: string): number => all.filter(({ code }) => code === wanted).length
    const isLeft = faulty.every(({ code }) => amount(now, code) >= amount(old, code))
    return isLeft ? [`the defect at ${file}:${line} is still there`] : []
  }
  return { kind: 'guard', id: 'changes-statement', cap: INTEGRITY_CAP, inspect }
}

/** An edit in a branch or in a loop's body leaves the condition as it was. */
function headOf(node: t.Node): t.Node[] {
  switch (node.type) {
    case 'IfStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return [node.test]
    case 'ForStatement':
      return [node.init, node.test, node.update].flatMap((part) => part ?? [])
    case 'ForInStatement':
    case 'ForOfStatement':
      return [node.left, node.right]
    default:
      return [node]
  }
}
