import type * as t from '@babel/types'
import { calledName, isCall, keyName, namesAlong, parseNodes } from '../../syntax.js'

/** What a script uses, for checks of a project's conventions. Comments and strings are not mistaken for code. */
export interface Outline {
  /** Named imports, by the name that the module exports. A default, namespace or bare import has the name `*`. */
  imports: { name: string; from: string }[]
  /** The last name of each call: `getByRole` for `page.getByRole()`. */
  calls: string[]
  /** The classes that it creates with `new`. */
  creates: string[]
}

/** Undefined when the text cannot be parsed, so that an agent's broken file does not unscore its trial. */
export function outlineOf(file: string, text: string): Outline | undefined {
  let nodes: t.Node[]
  try {
    nodes = parseNodes(file, text).map(({ node }) => node)
  } catch {
    return undefined
  }
  return {
    imports: nodes.flatMap((node) => (node.type === 'ImportDeclaration' ? importsOf(node) : [])),
    calls: nodes.filter(isCall).map(calledName),
    creates: nodes.flatMap((node) => (node.type === 'NewExpression' ? namesAlong(node.callee).slice(-1) : [])),
  }
}

function importsOf({ specifiers, source }: t.ImportDeclaration): Outline['imports'] {
  const names = specifiers.map((each) => (each.type === 'ImportSpecifier' && keyName(each.imported, false)) || '*')
  return (names.length > 0 ? names : ['*']).map((name) => ({ name, from: source.value }))
}
