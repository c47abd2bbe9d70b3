import type * as t from '@babel/types'
import { isFunction, isMember, keyName, unwrap } from '../../syntax.js'

/** What a name stands for, and where that was written. A name without a node has no value until the code runs. */
export interface Binding {
  node?: t.Node | null
  scope: Scope
  declaration?: t.Node
}

export interface Scope {
  names: Map<string, Binding>
  outer?: Scope
  /** Counts a step, and throws when a file has had its share: constants and helpers can multiply without end. */
  spend(): void
}

const MAX_STEPS = 200_000

export function fileScope(): Scope {
  let steps = 0
  return {
    names: new Map(),
    spend() {
      if (++steps > MAX_STEPS) throw new RangeError('The file expands too far')
    },
  }
}

/** The scope of a block, with its constants and functions. */
export function blockScope(statements: t.Node[], outer: Scope): Scope {
  const scope: Scope = { names: new Map(), outer, spend: outer.spend }
  for (const statement of statements) {
    const declaration = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement
    if (declaration?.type === 'FunctionDeclaration' && declaration.id) {
      scope.names.set(declaration.id.name, { node: declaration, scope })
    }
    if (declaration?.type !== 'VariableDeclaration') continue
    for (const { id, init } of declaration.declarations) {
      const node = declaration.kind === 'const' ? init : undefined
      if (id.type === 'Identifier') scope.names.set(id.name, { node, scope, declaration })
      else for (const name of namesBoundBy(id)) scope.names.set(name, { scope })
    }
  }
  return scope
}

/** What is destructured has no known value, but still hides an outer constant of its name. */
function namesBoundBy(pattern: t.Node | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name]
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesBoundBy)
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => namesBoundBy(each.type === 'RestElement' ? each : each.value))
    case 'AssignmentPattern':
      return namesBoundBy(pattern.left)
    case 'RestElement':
      return namesBoundBy(pattern.argument)
    default:
      return []
  }
}

/** The scope of a function's parameters, when it is called with `given`. */
export function callScope({ params }: t.Function, outer: Scope, given: Binding[] = []): Scope {
  const scope: Scope = { names: new Map(), outer, spend: outer.spend }
  const bind = (pattern: t.Node, binding: Binding): void => {
    if (pattern.type === 'Identifier') scope.names.set(pattern.name, binding)
    if (pattern.type === 'AssignmentPattern')
      bind(pattern.left, binding.node ? binding : { node: pattern.right, scope })
    if (pattern.type !== 'ObjectPattern') return
    for (const each of pattern.properties) {
      if (each.type === 'ObjectProperty') bind(each.value, fieldOf(binding, keyName(each.key, each.computed)))
    }
  }
  for (const [index, parameter] of params.entries()) bind(parameter, given[index] ?? { scope })
  return scope
}

/** Follows names and fields to what was written for them. `used` collects the declarations on the way. */
export function follow({ node: wrapped, scope }: Binding, used?: Set<t.Node>): Binding {
  scope.spend()
  const node = wrapped && unwrap(wrapped)
  if (isMember(node)) {
    const field = fieldOf(follow({ node: node.object, scope }, used), keyName(node.property, node.computed))
    return follow(field, used)
  }
  if (node?.type !== 'Identifier') return { node, scope }
  let owner: Scope | undefined = scope
  while (owner && !owner.names.has(node.name)) owner = owner.outer
  const binding = owner?.names.get(node.name)
  if (binding?.declaration) used?.add(binding.declaration)
  return binding ? follow(binding, used) : { scope }
}

function fieldOf(owner: Binding, name: string | undefined): Binding {
  const { node, scope } = follow(owner)
  const properties = node?.type === 'ObjectExpression' && name !== undefined ? node.properties : []
  const field = properties.findLast(
    (each) => each.type !== 'SpreadElement' && keyName(each.key, each.computed) === name,
  )
  return { node: field?.type === 'ObjectProperty' ? field.value : isFunction(field) ? field : undefined, scope }
}

/** The data that an expression spells out. Any part that only a run could tell is undefined. */
export function dataOf(binding: Binding, used?: Set<t.Node>): unknown {
  const { node, scope } = follow(binding, used)
  const read = (part: t.Node | null | undefined): unknown => dataOf({ node: part, scope }, used)
  switch (node?.type) {
    case 'StringLiteral':
    case 'NumericLiteral':
    case 'BooleanLiteral':
      return node.value
    case 'NullLiteral':
      return null
    case 'RegExpLiteral':
      return new RegExp(node.pattern, node.flags)
    case 'TemplateLiteral': {
      const parts = node.expressions.map(read)
      if (parts.includes(undefined)) return undefined
      return node.quasis.map(({ value }, index) => `${value.cooked}${parts[index] ?? ''}`).join('')
    }
    case 'BinaryExpression': {
      const parts = node.operator === '+' ? [read(node.left), read(node.right)] : [undefined]
      return parts.every((part) => typeof part === 'string') ? parts.join('') : undefined
    }
    case 'ArrayExpression':
      return node.elements.flatMap((each) => (each?.type === 'SpreadElement' ? read(each.argument) : [read(each)]))
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((each) => {
          if (each.type === 'SpreadElement') return Object.entries(read(each.argument) ?? {})
          return [
            [keyName(each.key, each.computed) ?? '?', each.type === 'ObjectProperty' ? read(each.value) : undefined],
          ]
        }),
      )
    default:
      return undefined
  }
}
