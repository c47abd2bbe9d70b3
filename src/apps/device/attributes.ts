import { Gap, WebDriverError } from './errors.js'
import type { Element } from './hierarchy.js'
import type { Phone } from './phone.js'

const ANDROID_ALIASES = new Map([
  ['classname', 'class'],
  ['contentdescription', 'content-desc'],
  ['longclickable', 'long-clickable'],
  ['resourceid', 'resource-id'],
  ['name', 'text'],
  ['showinghinttext', 'showing-hint'],
])

/** UiAutomator2 has these too. They describe nothing that a simulated app can have. */
const UNSET_ON_ANDROID =
  /^(selection-(start|end)|extras|error(text)?|pane-?title|tooltip-?text|max-?text-?length|input-?type|multiline)$/
const FALSE_ON_ANDROID =
  /^(screen-?reader-?focusable|text-?entry-?key|dismissable|a11y-focused|accessibilityfocused|heading|context-?clickable|content-?invalid)$/
const LACKING_ON_ANDROID =
  /^(contentsize|a11y-important|importantforaccessibility|drawing-?order|live-?region|actions|window-?id|text-?(size|unit|has-?clickable-?span)|(is-?)?collection.*)$/

export type Value = string | number | boolean | null

/** As `getAttribute()` gives it. */
export function attributeOf(element: Element, name: string, phone: Phone): string | null {
  if (phone.platform === 'android') return androidAttribute(element, name)
  const read = iosProperty(name, phone)
  if (!read) throw new WebDriverError('unknown error', `The attribute '${name}' is unknown`)
  return read(element)?.toString() ?? null
}

export function textOf({ attributes }: Element): string {
  return attributes.text ?? (attributes.value || attributes.label || '')
}

/** Reads a property of an iOS element by any of its names, such as `visible`, `isVisible` or `isWDVisible`. */
export function iosProperty(name: string, phone: Phone): ((element: Element) => Value) | undefined {
  const key = name.replace(/^(isWD|wd|is)([A-Z])/, (_all, _prefix, first: string) => first.toLowerCase())
  if (/^(name|label|value|type|placeholderValue)$/.test(key)) return ({ attributes }) => attributes[key] ?? null
  if (/^(enabled|visible|accessible)$/.test(key)) return ({ attributes }) => attributes[key] === 'true'
  const side = /^(?:rect|frame)\.(x|y|width|height)$/.exec(key)?.[1]
  if (side) return ({ attributes }) => Number(attributes[side])
  if (/^(traits|elementType|[uU]ID|m(in|ax)Value|customActions|native\w+|accessibilityContainer)$/.test(key)) {
    throw new Gap(`the iOS attribute ${name}`)
  }
  const others = new Map<string, (element: Element) => Value>([
    ['hittable', ({ shown }) => shown !== undefined],
    ['selected', ({ widget }) => widget.selected ?? false],
    ['focused', ({ path }) => path === phone.focusedPath],
    ['index', ({ attributes }) => Number(attributes.index)],
    ['rect', ({ rect }) => JSON.stringify(rect)],
    ['frame', ({ rect }) => JSON.stringify(rect)],
  ])
  return others.get(key)
}

function androidAttribute({ attributes }: Element, name: string): string | null {
  const key = ANDROID_ALIASES.get(name.toLowerCase()) ?? name.toLowerCase()
  if (key !== 'index' && Object.hasOwn(attributes, key)) return attributes[key] ?? null
  if (UNSET_ON_ANDROID.test(key)) return null
  if (FALSE_ON_ANDROID.test(key)) return 'false'
  if (LACKING_ON_ANDROID.test(key)) throw new Gap(`the Android attribute ${name}`)
  const known = Object.keys(attributes).filter((each) => each !== 'index')
  throw new WebDriverError('unknown command', `'${name}' attribute is unknown for the element. Try ${known.join(', ')}`)
}
