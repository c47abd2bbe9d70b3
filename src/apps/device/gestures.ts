import { Gap, WebDriverError } from './errors.js'
import { type Element, lineageOf, subtreeOf } from './hierarchy.js'
import { centreOf, holds, type Point, type Rect } from './layout.js'
import type { Direction } from './mobile-app.js'
import type { Phone } from './phone.js'

export const LONG_PRESS_MS = 500

export const OPPOSITE: Record<Direction, Direction> = { up: 'down', down: 'up', left: 'right', right: 'left' }

/** Goes to whatever is on top at that point. As on a device, a tap that hits nothing is no error. */
export function tapAt(phone: Phone, point: Point, heldMs = 0): void {
  const targets = elementsAt(phone, point)
  const held = heldMs >= LONG_PRESS_MS && targets.find(({ widget }) => widget.onLongPress)
  if (held) {
    held.widget.onLongPress?.()
    return
  }
  const target = targets.find(({ widget }) => widget.onTap || /button|field|switch/.test(widget.kind))
  if (!target || target.widget.enabled === false) return
  if (target.widget.kind === 'field') focus(phone, target)
  target.widget.onTap?.()
}

export function click(phone: Phone, element: Element, heldMs = 0): void {
  // XCTest scrolls to an element before it taps. It does not move the keyboard out of the way.
  const { shown } = element.shown ? element : reveal(phone, element)
  if (shown) tapAt(phone, centreOf(shown), heldMs)
}

/** Gives false when the list that it moved has reached its end, or there was none. */
export function drag(phone: Phone, from: Point, to: Point): boolean {
  const [dx, dy] = [to.x - from.x, to.y - from.y]
  if (Math.abs(dx) > Math.abs(dy)) {
    const swiped = elementsAt(phone, from).find(({ widget }) => widget.onSwipe)
    swiped?.widget.onSwipe?.(dx < 0 ? 'left' : 'right')
    return false
  }
  const passed = [from, { x: from.x, y: from.y + dy / 2 }].flatMap((point) => elementsAt(phone, point))
  const list = passed.find(({ scroll }) => scroll)
  if (!list?.shown) return false
  return scrollBy(phone, list, -Math.sign(dy) * Math.min(Math.abs(dy), list.shown.height))
}

/** `direction` is the finger's. */
export function swipe(phone: Phone, area: Rect, direction: Direction, share: number): boolean {
  const { x, y } = centreOf(area)
  const sign = direction === 'up' || direction === 'left' ? -1 : 1
  const isVertical = direction === 'up' || direction === 'down'
  const reach = (sign * Math.min(share, 0.98) * (isVertical ? area.height : area.width)) / 2
  const [dx, dy] = isVertical ? [0, reach] : [reach, 0]
  return drag(phone, { x: x - dx, y: y - dy }, { x: x + dx, y: y + dy })
}

export function scrollBy(phone: Phone, { path, scroll }: Element, distance: number): boolean {
  if (!scroll) return false
  const offset = Math.round(Math.min(Math.max(scroll.offset + distance, 0), scroll.limit))
  phone.scrollOffsets.set(path, offset)
  return distance > 0 ? offset < scroll.limit : offset > 0
}

/** Scrolls an iOS element to the top of its list, and gives it as it is then. */
export function reveal(phone: Phone, element: Element): Element {
  const list = lineageOf(element).find(({ scroll }) => scroll)
  if (!list) return element
  scrollBy(phone, list, element.rect.y - list.rect.y)
  return subtreeOf(phone.look()).find(({ path }) => path === element.path) ?? element
}

/** UiAutomator2 sets a field's text directly. XCTest taps the field and types, which brings up the keyboard. */
export function enterText(phone: Phone, field: Element, edit: (text: string) => string): void {
  const { widget } = field
  if (widget.kind !== 'field' || widget.enabled === false) {
    throw new WebDriverError('invalid element state', `Cannot type into ${field.type}. Is it the right element?`)
  }
  if (phone.platform === 'ios') focus(phone, field)
  const text = edit(widget.text ?? '').replaceAll('\uE00D', ' ')
  // WebDriver's codes for Tab, Control, the arrows and so on would otherwise end up in the field, unseen.
  if (/(?![\uE003\uE006\uE007])[\uE000-\uE05D]/.test(text)) throw new Gap('special keys but Enter, Space and Backspace')
  const entered = text.replace(/(\n|\\n|\uE006|\uE007)$/, '')
  widget.onInput?.([...entered].reduce((kept, key) => (/[\b\uE003]/.test(key) ? kept.slice(0, -1) : kept + key), ''))
  if (entered !== text) phone.hideKeyboard()
}

/** Keys go to the focused field, and are lost when there is none. */
export function typeKeys(phone: Phone, keys: string): void {
  const field = subtreeOf(phone.look()).find(({ path }) => path === phone.focusedPath)
  if (field) enterText(phone, field, (text) => text + keys)
}

function focus(phone: Phone, { path }: Element): void {
  phone.focusedPath = path
  phone.isKeyboardShown = true
}

/** Innermost first. */
function elementsAt(phone: Phone, point: Point): Element[] {
  const top = subtreeOf(phone.look()).findLast(({ shown }) => shown && holds(shown, point))
  return top ? lineageOf(top) : []
}
