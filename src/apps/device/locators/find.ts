import { Gap, WebDriverError } from '../errors.js'
import { descendantsOf, type Element, subtreeOf } from '../hierarchy.js'
import type { Platform } from '../mobile-app.js'
import type { Phone } from '../phone.js'
import { findByClassChain } from './class-chain.js'
import { findByCss } from './css.js'
import { parsePredicate } from './predicate.js'
import { findByUiAutomator } from './ui-automator.js'
import { findByXpath } from './xpath.js'

/** `within` is undefined for a search of the whole screen. */
export type Strategy = (selector: string, phone: Phone, within: Element | undefined) => Element[]

const byName = byAttribute('name')

const STRATEGIES: Record<Platform, Record<string, Strategy>> = {
  android: {
    id: byAttribute('resource-id', (id, { app }) => (/^[\w.]+:[^/]+\/\S+$/.test(id) ? id : `${app.id}:id/${id}`)),
    'accessibility id': byAttribute('content-desc'),
    'class name': byAttribute('class'),
    '-android uiautomator': findByUiAutomator,
    'css selector': findByCss,
    xpath: findByXpath,
  },
  ios: {
    id: byName,
    name: byName,
    'accessibility id': byName,
    'class name': byAttribute('type', (type) => type.replace(/^(XCUIElementType|UIA)?/, 'XCUIElementType')),
    '-ios predicate string': (selector, phone, within) =>
      subtreeOf(within ?? phone.look()).filter(parsePredicate(selector, phone)),
    '-ios class chain': findByClassChain,
    'css selector': findByCss,
    xpath: findByXpath,
  },
}

export function findAll(phone: Phone, using: string, selector: string, within?: Element): Element[] {
  if (using === '-image') throw new Gap('locating by image')
  const strategies = STRATEGIES[phone.platform]
  const strategy = Object.hasOwn(strategies, using) ? strategies[using] : undefined
  if (!strategy)
    throw new WebDriverError('invalid selector', `Locator Strategy '${using}' is not supported for this session`)
  return strategy(selector, phone, within)
}

function byAttribute(name: string, complete = (selector: string, _phone: Phone): string => selector): Strategy {
  return (selector, phone, within) => {
    const candidates =
      within && phone.platform === 'android' ? descendantsOf(within) : subtreeOf(within ?? phone.look())
    return candidates.filter(({ attributes }) => attributes[name] === complete(selector, phone))
  }
}
