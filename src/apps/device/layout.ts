import type { View } from './mobile-app.js'

export interface Point {
  x: number
  y: number
}

export interface Rect extends Point {
  width: number
  height: number
}

/** The parts of a screen that the system draws. */
export type Widget = Omit<View, 'kind' | 'children'> & {
  kind: View['kind'] | 'application' | 'window' | 'alert' | 'keyboard'
  children?: Widget[]
}

/** A widget with its place on the screen. */
export interface Box {
  /** The same in every render for as long as the widget stays. */
  path: string
  widget: Widget
  rect: Rect
  /** The part that is neither scrolled away nor covered. */
  shown?: Rect
  children: Box[]
  scroll?: { offset: number; limit: number }
}

export interface Canvas {
  lineHeight: number
  scrollOffsets: ReadonlyMap<string, number>
}

/** Stacks children downwards, or side by side in a row. A list takes the height that is left, and scrolls. */
export function layOut(widget: Widget, path: string, rect: Rect, clip: Rect | undefined, canvas: Canvas): Box {
  const shown = clip && intersect(rect, clip)
  const children = widget.children ?? []
  const lines = children.map((child) => linesOf(child) * canvas.lineHeight)
  const content = lines.reduce((sum, height) => sum + height, 0)
  const limit = Math.max(content - rect.height, 0)
  const offset = Math.min(canvas.scrollOffsets.get(path) ?? 0, limit)
  const scroll = widget.kind === 'list' ? { offset, limit } : undefined

  const seen = new Map<string, number>()
  let y = rect.y - (scroll?.offset ?? 0)
  const boxes = children.map((child, index) => {
    const name = child.key ?? child.id ?? child.kind
    seen.set(name, (seen.get(name) ?? 0) + 1)
    const height = (lines[index] ?? 0) + (stretches(child) ? Math.max(rect.height - content, 0) : 0)
    const width = Math.floor(rect.width / children.length)
    const place = widget.kind === 'row' ? { ...rect, x: rect.x + index * width, width } : { ...rect, y, height }
    y += height
    return layOut(child, `${path}/${name}#${seen.get(name)}`, place, shown, canvas)
  })
  return { path, widget, rect, shown, children: boxes, scroll }
}

export function centreOf({ x, y, width, height }: Rect): Point {
  return { x: x + width / 2, y: y + height / 2 }
}

export function holds({ x, y, width, height }: Rect, point: Point): boolean {
  return point.x >= x && point.x < x + width && point.y >= y && point.y < y + height
}

function linesOf({ kind, children = [] }: Widget): number {
  if (kind === 'list' || children.length === 0) return 1
  const lines = children.map(linesOf)
  return kind === 'row' ? Math.max(...lines) : lines.reduce((sum, each) => sum + each)
}

function stretches({ kind, children = [] }: Widget): boolean {
  return kind === 'list' || kind === 'window' || children.some(stretches)
}

function intersect(a: Rect, b: Rect): Rect | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)]
  const width = Math.min(a.x + a.width, b.x + b.width) - x
  const height = Math.min(a.y + a.height, b.y + b.height) - y
  return width > 0 && height > 0 ? { x, y, width, height } : undefined
}
