import { parse, type Selector } from 'css-what'
import { invalidSelector } from '../errors.js'
import { descendantsOf, type Element, subtreeOf } from '../hierarchy.js'
import type { Platform } from '../mobile-app.js'
import type { Phone } from '../phone.js'

/** The only attributes that the drivers translate, and their names in the hierarchy. */
const FLAGS: Record<Platform, RegExp> = {
  android: /^(checkable|checked|clickable|enabled|focusable|focused|long-clickable|scrollable|selected)$/,
  ios: /^(visible|accessible|enabled)$/,
}
const TEXTS: Record<Platform, [given: RegExp, attribute: string][]> = {
  android: [
    [/^(description|content-description|content-desc|desc|accessibility-id)$/, 'content-desc'],
    [/^(resource-)?id$/, 'resource-id'],
    [/^text$/, 'text'],
    [/^class-name$/, 'class'],
    [/^package-name$/, 'package'],
    [/^(index|nth-child)$/, 'index'],
  ],
  ios: [
    [/^(name|id)$/, 'name'],
    [/^label$/, 'label'],
    [/^value$/, 'value'],
    [/^type$/, 'type'],
  ],
}

/** The drivers take the part of CSS that they can turn into a native locator. */
export function findByCss(selector: string, phone: Phone, within: Element | undefined): Element[] {
  let found = within ? descendantsOf(within) : subtreeOf(phone.look())
  let type: string[] = []
  const ofType = (): Element[] => {
    const wanted = type.join('.').toLowerCase()
    type = []
    return found.filter(
      (each) =>
        !wanted ||
        `.${each.type.replace('Type', 'Type.')}`.toLowerCase().endsWith(`.${wanted}`) ||
        each.type.toLowerCase() === wanted,
    )
  }
  for (const token of tokensOf(selector)) {
    if (token.type === 'universal') continue
    if (token.type === 'tag') type.push(token.name)
    else if (token.type === 'attribute' && token.name === 'class' && phone.platform === 'android')
      type.push(token.value)
    else if (token.type === 'child')
      found = ofType().flatMap((each) => (phone.platform === 'ios' ? each.children : descendantsOf(each)))
    else if (token.type === 'descendant') found = [...new Set(ofType().flatMap(descendantsOf))]
    else if (token.type === 'attribute') found = narrow(ofType(), token.name, token.action, token.value)
    else if (token.type === 'pseudo') found = narrow(ofType(), token.name, 'equals', String(token.data ?? ''))
    else throw invalidSelector(selector, `a native app does not support the ${token.type} combinator`)
  }
  return ofType()

  function narrow(elements: Element[], name: string, action: string, value: string): Element[] {
    const { platform, app } = phone
    if (FLAGS[platform].test(name)) {
      return elements.filter(({ attributes }) => attributes[name] === String(!/^(false|0)$/i.test(value)))
    }
    const attribute = TEXTS[platform].find(([given]) => given.test(name))?.[1]
    if (!attribute) {
      if (platform === 'android' && name === 'instance') return elements.slice(Number(value), Number(value) + 1)
      if (/^(index|nth-child)$/.test(name)) return elements.slice(Number(value) - 1, Number(value))
      throw invalidSelector(selector, `'${name}' is not an attribute that CSS can select on ${platform}`)
    }
    const isShortId = attribute === 'resource-id' && !value.includes(':id/') && action !== 'any'
    const wanted = isShortId ? `${app.id}:id/${value}` : value
    return elements.filter(({ attributes: { [attribute]: text } }) => {
      if (action === 'start') return text?.startsWith(wanted)
      if (action === 'end') return text?.endsWith(wanted)
      return action === 'any' || action === 'element' ? text?.includes(wanted) : text === wanted
    })
  }
}

function tokensOf(selector: string): Selector[] {
  try {
    const [tokens] = parse(selector)
    if (tokens) return tokens
  } catch {}
  throw invalidSelector(selector, 'it is not CSS')
}
