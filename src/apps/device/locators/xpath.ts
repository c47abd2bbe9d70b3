import { createRequire } from 'node:module'
import type * as FontoXpath from 'fontoxpath'
import { Gap, invalidSelector } from '../errors.js'
import { type Element, toXml } from '../hierarchy.js'
import type { Phone } from '../phone.js'

// Each engine is loaded on first use: many sessions need neither.
const require = createRequire(import.meta.url)

/** The part of the `xpath` package that its own types leave out. */
interface Xpath1 {
  parse(expression: string): { select(options: { node: unknown; functions: unknown }): unknown[] }
}

/** XPath 2 functions on text. WebDriverAgent adds them to XPath 1. */
const TEXT_FUNCTIONS: Record<string, (...args: string[]) => string | boolean> = {
  'ends-with': (text = '', end = '') => text.endsWith(end),
  'lower-case': (text = '') => text.toLowerCase(),
  'upper-case': (text = '') => text.toUpperCase(),
  matches: (text = '', pattern = '', flags = '') => new RegExp(pattern, flags).test(text),
  replace: (text = '', pattern = '', by = '', flags = '') => text.replace(new RegExp(pattern, `${flags}g`), by),
}

/** Functions of the real drivers that one of our engines lacks. */
const LACKING = /\b(tokenize|string-join|normalize-unicode|escape-html-uri|encode-for-uri|iri-to-uri)\s*\(/

/** UiAutomator2 speaks XPath 2, and WebDriverAgent XPath 1. By default, a search from an element sees only its subtree. */
export function findByXpath(selector: string, phone: Phone, within: Element | undefined): Element[] {
  const scope = phone.settings.limitXPathContextScope === false ? undefined : within
  const { document, elements } = toXml(scope ?? phone.look(), phone.platform)
  const context = [...elements].find(([, { path }]) => path === within?.path)?.[0] ?? document
  const engines = phone.platform === 'android' ? [selectByXpath2, selectByXpath1] : [selectByXpath1]
  const problems: string[] = []
  for (const select of engines) {
    try {
      return select(selector, context).flatMap((node) => elements.get(node) ?? [])
    } catch (error) {
      problems.push(/XP[A-Z]{2}\d{4}.*|$/.exec(String(error))?.[0] || String(error))
    }
  }
  const lacking = LACKING.exec(selector)?.[1]
  throw lacking
    ? new Gap(`the XPath function ${lacking}()`)
    : invalidSelector(selector, problems[0]?.slice(0, 200) ?? '')
}

function selectByXpath2(expression: string, context: unknown): unknown[] {
  return (require('fontoxpath') as typeof FontoXpath).evaluateXPathToNodes(expression, context)
}

function selectByXpath1(expression: string, node: unknown): unknown[] {
  const functions = (name: string): unknown => {
    const run = Object.hasOwn(TEXT_FUNCTIONS, name) ? TEXT_FUNCTIONS[name] : undefined
    return (
      run &&
      ((_context: unknown, ...args: { stringValue(): string }[]) => run(...args.map((each) => each.stringValue())))
    )
  }
  return (require('xpath') as Xpath1)
    .parse(expression.replaceAll('XCUIElementTypeAny', '*'))
    .select({ node, functions })
}
