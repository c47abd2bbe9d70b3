import { Gap, invalidSelector } from '../errors.js'

/** What Java and ICU have and JavaScript reads otherwise or not at all: possessives, atomic groups, flags midway. */
const FOREIGN = /(?<!\\)[*+?}]\+|\(\?(>|[a-z-]+[:)])|\\[pPhRXG]|\[\[:|&&/

/** A Java or ICU pattern, which must match the whole text. */
export function wholeMatch(pattern: string, ignoreCase = false): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([imsu]+)\)/.exec(pattern) ?? []
  const source = pattern
    .slice(prefix.length)
    .replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (all, literal?: string) =>
      literal === undefined ? ({ '\\A': '^', '\\z': '$', '\\Z': '$' }[all] ?? all) : escapePattern(literal),
    )
  if (FOREIGN.test(source)) throw new Gap(`a part of the regular expression ${pattern}`)
  try {
    return new RegExp(`^(?:${new RegExp(source).source})$`, ignoreCase || flags.includes('i') ? 'si' : 's')
  } catch {
    throw invalidSelector(pattern, 'it is not a regular expression')
  }
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}
