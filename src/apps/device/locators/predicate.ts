import { iosProperty, type Value } from '../attributes.js'
import { Gap } from '../errors.js'
import type { Element } from '../hierarchy.js'
import type { Phone } from '../phone.js'
import { escapePattern, wholeMatch } from './pattern.js'
import { Scanner } from './scanner.js'

export type Test = (element: Element) => boolean
type Operand = (element: Element) => Value | Value[]

const OPERATOR = /^(==?(?![<>])|!=|<>|[<>]=|=[<>]|[<>]|(BETWEEN|BEGINSWITH|CONTAINS|ENDSWITH|LIKE|MATCHES|IN)\b)/i
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' }

/** The `-ios predicate string` strategy: an NSPredicate, without its aggregates, functions and arithmetic. */
export function parsePredicate(predicate: string, phone: Phone): Test {
  const scanner = new Scanner(predicate)

  function either(): Test {
    const parts = [both()]
    while (scanner.take(/^(OR\b|\|\|)/i)) parts.push(both())
    return (element) => parts.some((part) => part(element))
  }

  function both(): Test {
    const parts = [single()]
    while (scanner.take(/^(AND\b|&&)/i)) parts.push(single())
    return (element) => parts.every((part) => part(element))
  }

  function single(): Test {
    if (scanner.take(/^(NOT\b|!)/i)) {
      const denied = single()
      return (element) => !denied(element)
    }
    if (scanner.take(/^\(/)) {
      const inner = either()
      scanner.expect(/^\)/, '")"')
      return inner
    }
    const constant = scanner.take(/^(TRUE|FALSE)PREDICATE\b/i)
    if (constant) return () => /^t/i.test(constant)
    const left = operand()
    const operator = scanner.expect(OPERATOR, 'a comparison').toUpperCase()
    const options = scanner.take(/^\[[cdnl]+\]/i)?.toLowerCase() ?? ''
    const right = operand()
    return (element) => compare(left(element), operator, right(element), options)
  }

  function operand(): Operand {
    const advanced = scanner.take(/^((ANY|ALL|SOME|NONE)\s|(SUBQUERY|FUNCTION|CAST|TERNARY|lowercase|uppercase)\s*\()/i)
    if (advanced) throw new Gap(`${advanced.replace(/\W/g, '')} in a predicate`)
    const value = term()
    if (scanner.take(/^[-+*/]\s*[\w(]/)) throw new Gap('arithmetic in a predicate')
    return value
  }

  function term(): Operand {
    if (scanner.take(/^\{/)) {
      const items = [operand()]
      while (scanner.take(/^,/)) items.push(operand())
      scanner.expect(/^\}/, '"}"')
      return (element) => items.flatMap((item) => item(element))
    }
    const quoted = scanner.take(/^("(\\.|[^"\\])*"|'(\\.|[^'\\])*')/s)
    if (quoted) return () => unquote(quoted)
    const number = scanner.take(/^(0[xob][\da-f]+|-?\d+(\.\d+)?(e-?\d+)?)/i)
    if (number) return () => Number(number)
    const word = scanner.expect(/^#?[a-z_][\w.]*/i, 'a value or an attribute').replace(/^(#|SELF\.)/i, '')
    if (/^(TRUE|YES|FALSE|NO)$/i.test(word)) return () => /^[ty]/i.test(word)
    if (/^(NIL|NULL)$/i.test(word)) return () => null
    const read = iosProperty(word.replace(/\.length$/, ''), phone) ?? scanner.fail(`the attribute '${word}' is unknown`)
    return word.endsWith('.length') ? (element) => String(read(element) ?? '').length : read
  }

  const test = either()
  scanner.expect(/^$/, 'AND or OR')
  return test
}

function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(u[\da-f]{4}|.)/gis, (all, code: string) => {
    if (code.length > 1) return String.fromCharCode(Number.parseInt(code.slice(1), 16))
    return ESCAPES[code] ?? (/['"\\]/.test(code) ? code : all)
  })
}

function compare(left: Value | Value[], operator: string, right: Value | Value[], options: string): boolean {
  const plain = (value: Value | Value[]): string => {
    const text = typeof value === 'boolean' ? String(Number(value)) : String(value)
    return options.includes('d') ? text.normalize('NFD').replace(/\p{M}/gu, '') : text
  }
  const fold = (value: Value | Value[]): string => (options.includes('c') ? plain(value).toLowerCase() : plain(value))
  const equals = (a: Value | Value[], b: Value | Value[]): boolean =>
    a === null || b === null ? a === b : fold(a) === fold(b)

  if (/^==?$/.test(operator)) return equals(left, right)
  if (/^(!=|<>)$/.test(operator)) return !equals(left, right)
  if (left === null || right === null) return false
  if (operator === 'IN')
    return Array.isArray(right) ? right.some((item) => equals(left, item)) : fold(right).includes(fold(left))
  if (operator === 'BETWEEN') {
    const [low = null, high = null] = [right].flat()
    return compare(left, '>=', low, options) && compare(left, '<=', high, options)
  }
  if (operator === 'CONTAINS') return compare(right, 'IN', left, options)
  if (operator === 'BEGINSWITH') return fold(left).startsWith(fold(right))
  if (operator === 'ENDSWITH') return fold(left).endsWith(fold(right))
  if (operator === 'MATCHES') return wholeMatch(plain(right), options.includes('c')).test(plain(left))
  if (operator === 'LIKE') {
    const pattern = escapePattern(fold(right)).replaceAll('\\*', '.*').replaceAll('\\?', '.')
    return new RegExp(`^${pattern}$`, 's').test(fold(left))
  }
  const isText = typeof left === 'string' && typeof right === 'string'
  const order = isText ? fold(left).localeCompare(fold(right)) : Number(left) - Number(right)
  return (operator.includes('=') && order === 0) || (operator.includes('<') ? order < 0 : order > 0)
}
