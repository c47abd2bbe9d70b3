import type * as t from '@babel/types'
import { childrenOf, isCall, isFunction, isMember, keyName, unwrap } from '../../syntax.js'
import { type Binding, blockScope, callScope, dataOf, follow, type Scope } from './scope.js'

export interface ChainLink {
  name: string
  /** Absent when it is not called. An argument that is not plain data is undefined. */
  args?: unknown[]
}

/** `cy.get('a').click()` has the links cy, get and click. */
export interface CallChain {
  links: ChainLink[]
  line: number
  isAwaited: boolean
}

/** The chains in a function as they are written, with those of its callbacks and of the file's helpers in place. */
export function chainsIn(body: Binding): CallChain[] {
  const chains: CallChain[] = []
  const entered = new Set<t.Node>()

  function enter(binding: Binding, given: Binding[] = []): void {
    const { node, scope } = follow(binding)
    if (!isFunction(node) || entered.has(node)) return
    entered.add(node)
    visit(node.body, callScope(node, scope, given))
    entered.delete(node)
  }

  function visit(node: t.Node, scope: Scope): void {
    scope.spend()
    if (isFunction(node)) return
    if (isChain(node)) {
      visitChain(node, scope)
      return
    }
    const inner = node.type === 'BlockStatement' ? blockScope(node.body, scope) : scope
    for (const child of childrenOf(node)) visit(child, inner)
  }

  function visitChain(node: t.Node, scope: Scope): void {
    const links: ChainLink[] = []
    const callbacks: Binding[] = []
    const addLinks = (wrapped: t.Node): void => {
      const link = unwrap(wrapped)
      if (isCall(link)) {
        addLinks(link.callee)
        const given = link.arguments.map((argument) => ({ node: argument, scope }))
        const last = links.at(-1)
        if (last) last.args = given.map((argument) => dataOf(argument))
        for (const argument of link.arguments) visit(argument, scope)
        enter({ node: link.callee, scope }, given)
        callbacks.push(...given)
      } else if (isMember(link)) {
        addLinks(link.object)
        links.push({ name: keyName(link.property, link.computed) ?? '?' })
      } else links.push({ name: keyName(link, false) ?? '?' })
    }
    addLinks(node)
    chains.push({ links, line: node.loc?.start.line ?? 0, isAwaited: node.type === 'AwaitExpression' })
    for (const callback of callbacks) enter(callback)
  }

  enter(body)
  return chains
}

/** `expect(x).to.be.true` ends in a property, and is a chain all the same. */
function isChain(wrapped: t.Node): boolean {
  const node = unwrap(wrapped)
  return isCall(node) || (isMember(node) && isChain(node.object))
}
