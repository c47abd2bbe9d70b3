import path from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type * as t from '@babel/types'
import { calledName, isCall, isMember, keyName, type Located, namesAlong, stringValue, unwrap } from '../syntax.js'

interface Source {
  file: string
  nodes: Located[]
}

const DEEPEST = 20

/** The path that an expression in a source file stands for, in the ways that people spell paths. It runs nothing. */
export function pathValue(expression: t.Node | null | undefined, source: Source, depth = 0): string | undefined {
  if (!expression || depth > DEEPEST) return undefined
  const node = unwrap(expression)
  const of = (part: t.Node | null | undefined): string | undefined => pathValue(part, source, depth + 1)
  const all = (parts: t.Node[], join: (values: string[]) => string): string | undefined => {
    const values = parts.map(of)
    return values.every((value) => value !== undefined) ? join(values) : undefined
  }

  if (node.type === 'TemplateLiteral') {
    return all(node.expressions, (values) =>
      node.quasis.map(({ value }, at) => value.cooked + (values[at] ?? '')).join(''),
    )
  }
  if (node.type === 'BinaryExpression' && node.operator === '+')
    return all([node.left, node.right], (values) => values.join(''))
  if (node.type === 'LogicalExpression' && node.operator !== '&&') return of(node.left) ?? of(node.right)
  if (node.type === 'NewExpression' && namesAlong(node.callee).at(-1) === 'URL') {
    return all(node.arguments, ([target = '', base = '/']) => fileURLToPath(new URL(target, pathToFileURL(base))))
  }
  if (node.type === 'Identifier') {
    for (const { node: each } of source.nodes) {
      if (each.type === 'VariableDeclarator' && each.id.type === 'Identifier' && each.id.name === node.name)
        return of(each.init)
    }
    return node.name === '__dirname' ? path.dirname(source.file) : undefined
  }
  if (isCall(node)) {
    const name = calledName(node)
    if (name === 'join' || name === 'resolve') return all(node.arguments, (values) => path[name](...values))
    if (name === 'dirname') return all(node.arguments, ([value = '']) => path.dirname(value))
    if (name === 'cwd') return process.cwd()
    return name === 'fileURLToPath' ? of(node.arguments[0]) : undefined
  }
  if (!isMember(node)) return stringValue(node)
  const property = keyName(node.property, node.computed) ?? ''
  if (node.object.type === 'MetaProperty') return property === 'dirname' ? path.dirname(source.file) : source.file
  if (namesAlong(node.object).join('.') === 'process.env') return process.env[property]
  return property === 'pathname' ? of(node.object) : undefined
}
