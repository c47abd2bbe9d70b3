import { z } from 'zod'
import { drag, tapAt, typeKeys } from './gestures.js'
import { centreOf, type Point } from './layout.js'
import { ELEMENT_KEY, type Session } from './session.js'

const stepSchema = z.object({
  type: z.enum(['pause', 'pointerMove', 'pointerDown', 'pointerUp', 'pointerCancel', 'keyDown', 'keyUp']),
  duration: z.number().min(0).default(0),
  x: z.number().default(0),
  y: z.number().default(0),
  origin: z.union([z.enum(['viewport', 'pointer']), z.object({ [ELEMENT_KEY]: z.string() })]).default('viewport'),
  value: z.string().default(''),
})

const actionsSchema = z.object({
  actions: z.array(z.object({ type: z.enum(['pointer', 'key', 'none']), actions: z.array(stepSchema) })),
})

/** Plays W3C actions at once: a duration only tells a tap from a long press. */
export function performActions(session: Session, body: unknown): void {
  const sources = actionsSchema.parse(body).actions
  // No view reacts to two fingers.
  if (sources.filter(({ type }) => type === 'pointer').length > 1) return
  for (const { actions } of sources) play(session, actions)
}

function play(session: Session, steps: z.output<typeof stepSchema>[]): void {
  const { phone } = session
  let at: Point = { x: 0, y: 0 }
  let press: { from: Point; heldMs: number } | undefined
  for (const { type, duration, x, y, origin, value } of steps) {
    if (press) press.heldMs += duration
    if (type === 'keyDown') typeKeys(phone, value)
    if (type === 'pointerDown') press = { from: at, heldMs: 0 }
    if (type === 'pointerMove') {
      const named = { viewport: { x: 0, y: 0 }, pointer: at }
      const base = typeof origin === 'string' ? named[origin] : centreOf(session.element(origin[ELEMENT_KEY]).rect)
      at = { x: base.x + x, y: base.y + y }
    }
    if (type === 'pointerUp' && press) {
      const hasMoved = Math.hypot(at.x - press.from.x, at.y - press.from.y) > phone.display.lineHeight / 5
      if (hasMoved) drag(phone, press.from, at)
      else tapAt(phone, at, press.heldMs)
      press = undefined
    }
  }
}
