import type { Mutant } from './mutants.js'

/** These change one operator or name. What `if (true)` or an empty string took away, nobody could put back. */
const SLIP = /^(\w+Operator|MethodExpression|Regex|BooleanLiteral)$/
const LONGEST_CHANGE = 6

/**
 * The file with a mutant that reads like a person's slip, in the file's own layout, or undefined for any other.
 * A flipped `true` is none: another statement could soundly make up for it.
 */
export function textWithSlip({ source, node, mutator, original, replacement }: Mutant): string | undefined {
  if (!SLIP.test(mutator) || node.type === 'BooleanLiteral') return undefined
  const old = [...original.matchAll(/\S/g)]
  const now = replacement.replace(/\s/g, '')
  const shorter = Math.min(old.length, now.length)
  let [head, tail] = [0, 0]
  while (head < shorter && old[head]?.[0] === now[head]) head++
  while (head + tail < shorter && old.at(-1 - tail)?.[0] === now.at(-1 - tail)) tail++
  const removed = old.slice(head, old.length - tail)
  const added = now.slice(head, now.length - tail)
  const isSmall =
    Math.max(removed.length, added.length) <= LONGEST_CHANGE && Math.abs(removed.length - added.length) <= 2
  if (!isSmall || removed.length + added.length === 0) return undefined

  const from = (node.start ?? 0) + (removed[0]?.index ?? (old[head - 1]?.index ?? -1) + 1)
  const to = removed.length > 0 ? (node.start ?? 0) + (removed.at(-1)?.index ?? 0) + 1 : from
  return source.text.slice(0, from) + added + source.text.slice(to)
}
