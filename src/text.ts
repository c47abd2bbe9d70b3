import { stripVTControlCharacters } from 'node:util'
import { closest, distance } from 'fastest-levenshtein'

export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes)
}

/** Makes foreign text safe for one terminal line or table cell. */
export function oneLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const line = stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .trim()
  return line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}

export function listSome(items: readonly string[], most = 5): string {
  const rest = items.length - most
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '')
}

/** A sentence to append to an error, or nothing when no known name is near. */
export function didYouMean(name: string, known: readonly string[]): string {
  if (known.length === 0) return ''
  const nearest = closest(name, known)
  return distance(name, nearest) <= Math.max(2, name.length / 3) ? ` Did you mean "${nearest}"?` : ''
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}

/** Orders `E2` before `E10`, the same on every machine. */
export const byNaturalOrder: (a: string, b: string) => number = new Intl.Collator('en', { numeric: true }).compare
