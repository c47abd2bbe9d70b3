import { descendantsOf, type Element } from '../hierarchy.js'
import type { Phone } from '../phone.js'
import { parsePredicate } from './predicate.js'
import { Scanner } from './scanner.js'

/** The `-ios class chain` strategy. An index counts from 1, or from the end, among all that its step has found. */
export function findByClassChain(selector: string, phone: Phone, within: Element | undefined): Element[] {
  const scanner = new Scanner(selector)
  let found = [within ?? phone.look()]
  do {
    const isDeep = scanner.take(/^\*\*\//)
    const type = scanner.expect(/^(\*|XCUIElementType\w+)/, 'an element type')
    found = [...new Set(found.flatMap((element) => (isDeep ? descendantsOf(element) : element.children)))].filter(
      (element) => type === '*' || type === 'XCUIElementTypeAny' || element.type === type,
    )
    while (scanner.take(/^\[/)) {
      found = narrow(found, scanner, phone)
      scanner.expect(/^\]/, '"]"')
    }
  } while (scanner.take(/^\//))
  scanner.expect(/^$/, '"/"')
  return found
}

/** Backticks hold a predicate on the element, and dollar signs one on any descendant. Doubling escapes either. */
function narrow(found: Element[], scanner: Scanner, phone: Phone): Element[] {
  const quoted = scanner.take(/^(`(``|[^`])*`|\$(\$\$|[^$])*\$)/)
  if (!quoted) {
    const index = Number(scanner.expect(/^-?[1-9]\d*/, 'a predicate, or an index other than 0'))
    const element = found.at(index > 0 ? index - 1 : index)
    return element ? [element] : []
  }
  const mark = quoted.charAt(0)
  const test = parsePredicate(
    quoted
      .slice(1, -1)
      .split(mark + mark)
      .join(mark),
    phone,
  )
  return found.filter((element) => (mark === '`' ? test(element) : descendantsOf(element).some(test)))
}
