import { runInNewContext } from 'node:vm'
import { z } from 'zod'

/** An element of what `maestro hierarchy` prints. */
export interface MaestroNode {
  attributes: Record<string, string>
  children: MaestroNode[]
}

export const maestroHierarchySchema: z.ZodType<MaestroNode> = z.object({
  attributes: z.record(z.string(), z.string()).default({}),
  children: z.array(z.lazy(() => maestroHierarchySchema)).default([]),
})

const STATES = ['enabled', 'checked', 'focused', 'selected'] as const
const SIDES = ['below', 'above', 'leftOf', 'rightOf'] as const

interface Selector extends Partial<Record<(typeof STATES)[number], boolean>> {
  id?: string
  text?: string
  index?: number
  below?: Selector
  above?: Selector
  leftOf?: Selector
  rightOf?: Selector
  childOf?: Selector
  containsChild?: Selector
  containsDescendants?: Selector[]
}

const pattern = z.union([z.string(), z.number().transform(String)])
const nested = z.lazy(() => selectorSchema)
const selectorSchema: z.ZodType<Selector> = z.union([
  z.string().transform((text) => ({ text })),
  z
    .strictObject({
      id: pattern,
      text: pattern,
      ...Object.fromEntries(STATES.map((state) => [state, z.boolean()])),
      ...Object.fromEntries([...SIDES, 'containsChild', 'childOf'].map((relation) => [relation, nested])),
      containsDescendants: z.array(nested),
      index: z.coerce.number().int(),
    })
    .partial(),
])

/** Only a runaway regular expression takes anywhere near this. */
const LIMIT_MS = 5000

/**
 * The elements that a Maestro selector matches, the one that Maestro would use first. A selector with a key that is
 * unknown here matches nothing, so a task must list the keys that it allows.
 */
export function findWithMaestro(selector: unknown, hierarchy: MaestroNode): MaestroNode[] {
  const find = (): MaestroNode[] => findWithin(selectorSchema.parse(selector), hierarchy)
  try {
    return runInNewContext('find()', { find }, { timeout: LIMIT_MS })
  } catch {
    return []
  }
}

function findWithin(selector: Selector, root: MaestroNode): MaestroNode[] {
  const scope = selector.childOf ? findWithin(selector.childOf, root)[0] : root
  return scope ? filter(selector, subtreeOf(scope)) : []
}

function filter(selector: Selector, nodes: MaestroNode[]): MaestroNode[] {
  const own = ownTests(selector)
  // Where an element and something inside it both match, only the inner one counts.
  const deepest = (node: MaestroNode): MaestroNode[] => {
    const inner = node.children.flatMap(deepest)
    return inner.length === 0 && own.every((test) => test(node)) ? [node] : inner
  }
  const candidates = own.length > 0 ? [...new Set(nodes.flatMap(deepest))] : nodes
  const relations = relationTests(selector, nodes)
  const found = candidates.filter((node) => relations.every((test) => test(node)))
  if (selector.index === undefined) {
    return found.toSorted((a, b) => Number(has(b, 'clickable')) - Number(has(a, 'clickable')))
  }
  const chosen = found
    .toSorted((a, b) => cornerOf(a).y - cornerOf(b).y || cornerOf(a).x - cornerOf(b).x)
    .at(selector.index)
  return chosen ? [chosen] : []
}

type Test = (node: MaestroNode) => boolean

function ownTests({ id, text, ...selector }: Selector): Test[] {
  const tests = STATES.flatMap((state): Test[] =>
    selector[state] === undefined ? [] : [(node) => has(node, state) === selector[state]],
  )
  if (id !== undefined) {
    tests.push(({ attributes: { 'resource-id': own } }) => [own, own?.split('/').at(-1)].some(matcherOf(id)))
  }
  if (text !== undefined) {
    const matches = (own: string | undefined): boolean => own === text || matcherOf(text)(own)
    tests.push(({ attributes }) => [attributes.text, attributes.hintText, attributes.accessibilityText].some(matches))
  }
  return tests
}

function relationTests(selector: Selector, nodes: MaestroNode[]): Test[] {
  const tests = SIDES.flatMap((side): Test[] => {
    const anchor = selector[side]
    if (!anchor) return []
    const [axis, sign] = [side.endsWith('Of') ? 'x' : 'y', side === 'below' || side === 'rightOf' ? 1 : -1] as const
    const anchors = filter(anchor, nodes)
    return [(node) => anchors.some((other) => sign * (cornerOf(node)[axis] - cornerOf(other)[axis]) > 0)]
  })
  if (selector.containsChild) {
    const wanted = filter(selector.containsChild, nodes)
    tests.push(({ children }) => children.some((child) => wanted.includes(child)))
  }
  for (const inner of selector.containsDescendants ?? []) {
    tests.push(({ children }) => children.flatMap(subtreeOf).some((each) => filter(inner, [each]).length > 0))
  }
  return tests
}

/** A pattern must match the whole text, in any case. One that is no regular expression is taken literally. */
function matcherOf(source: string): (text: string | undefined) => boolean {
  try {
    const whole = new RegExp(`^(?:${new RegExp(source.replace(/^\(\?[ism]+\)/, '')).source})$`, 'is')
    return (text) => text !== undefined && [text, text.replaceAll('\n', ' ')].some((each) => whole.test(each))
  } catch {
    return (text) => text?.toLowerCase() === source.toLowerCase()
  }
}

function subtreeOf(node: MaestroNode): MaestroNode[] {
  return [node, ...node.children.flatMap(subtreeOf)]
}

function has({ attributes }: MaestroNode, flag: string): boolean {
  return attributes[flag] === 'true'
}

function cornerOf({ attributes }: MaestroNode): { x: number; y: number } {
  const [, x, y] = /^\[(-?\d+),(-?\d+)\]/.exec(attributes.bounds ?? '') ?? []
  return { x: Number(x), y: Number(y) }
}
