import { DOMImplementation, type Document, XMLSerializer, type Element as XmlElement } from '@xmldom/xmldom'
import type { Box, Widget } from './layout.js'
import type { Platform } from './mobile-app.js'

/** A box as one platform's driver presents it. */
export interface Element extends Omit<Box, 'children'> {
  type: string
  attributes: Record<string, string | undefined>
  parent?: Element
  children: Element[]
}

export interface Presentation {
  platform: Platform
  appId: string
  focusedPath?: string
}

const TYPES: Record<Widget['kind'], [android: string, ios: string]> = {
  application: ['android.widget.FrameLayout', 'Application'],
  window: ['android.widget.FrameLayout', 'Window'],
  alert: ['android.widget.FrameLayout', 'Alert'],
  keyboard: ['android.widget.FrameLayout', 'Keyboard'],
  group: ['android.view.ViewGroup', 'Other'],
  row: ['android.widget.LinearLayout', 'Other'],
  list: ['android.widget.ScrollView', 'Table'],
  text: ['android.widget.TextView', 'StaticText'],
  button: ['android.widget.Button', 'Button'],
  field: ['android.widget.EditText', 'TextField'],
  switch: ['android.widget.Switch', 'Switch'],
  image: ['android.widget.ImageView', 'Image'],
}

/** UiAutomator2 leaves out what the user cannot see. XCUITest keeps it, with `visible="false"`. */
export function present(box: Box, presentation: Presentation, parent?: Element, index = 0): Element {
  const isAndroid = presentation.platform === 'android'
  const [android, ios] = TYPES[box.widget.kind]
  const isCell = ios === 'Other' && parent?.widget.kind === 'list'
  const type = isAndroid ? android : `XCUIElementType${isCell ? 'Cell' : ios}`
  const rect = (isAndroid && box.shown) || box.rect
  const element: Element = { ...box, rect, type, parent, attributes: {}, children: [] }
  const attributes = (isAndroid ? androidAttributes : iosAttributes)(element, index, presentation)
  for (const [name, value] of Object.entries(attributes)) element.attributes[name] = value?.toString()
  element.children = box.children.flatMap((child, position) =>
    isAndroid && !child.shown ? [] : present(child, presentation, element, position),
  )
  return element
}

export function descendantsOf(element: Element): Element[] {
  return element.children.flatMap(subtreeOf)
}

export function subtreeOf(element: Element): Element[] {
  return [element, ...descendantsOf(element)]
}

/** The element itself comes first. */
export function lineageOf(element: Element): Element[] {
  return [element, ...(element.parent ? lineageOf(element.parent) : [])]
}

export function toXml(root: Element, platform: Platform): { document: Document; elements: Map<unknown, Element> } {
  const document = new DOMImplementation().createDocument(null, platform === 'android' ? 'hierarchy' : 'AppiumAUT')
  const elements = new Map<unknown, Element>()
  const convert = (element: Element): XmlElement => {
    const node = document.createElement(element.type)
    for (const [name, value] of Object.entries(element.attributes)) {
      if (value !== undefined) node.setAttribute(name, value)
    }
    for (const child of element.children) node.appendChild(convert(child))
    elements.set(node, element)
    return node
  }
  document.documentElement?.appendChild(convert(root))
  return { document, elements }
}

export function pageSource(root: Element, platform: Platform): string {
  const tags = new XMLSerializer().serializeToString(toXml(root, platform).document).split(/(?<=>)(?=<)/)
  let depth = 0
  const lines = tags.map((tag) => {
    if (tag.startsWith('</')) return '  '.repeat(--depth) + tag
    return '  '.repeat(tag.endsWith('/>') ? depth : depth++) + tag
  })
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...lines].join('\n')
}

type Attributes = Record<string, string | number | boolean | undefined>

function androidAttributes(element: Element, index: number, { appId, focusedPath }: Presentation): Attributes {
  const { widget, rect, type, path, scroll } = element
  const isClickable = widget.onTap !== undefined || /button|field|switch/.test(widget.kind)
  return {
    index,
    package: appId,
    class: type,
    text: widget.text || widget.hint || '',
    'content-desc': widget.label,
    'resource-id': widget.id && (widget.id.includes(':id/') ? widget.id : `${appId}:id/${widget.id}`),
    checkable: widget.kind === 'switch',
    checked: widget.checked ?? false,
    clickable: isClickable,
    enabled: widget.enabled ?? true,
    focusable: isClickable,
    focused: path === focusedPath,
    'long-clickable': widget.onLongPress !== undefined,
    password: false,
    scrollable: (scroll?.limit ?? 0) > 0,
    selected: widget.selected ?? false,
    bounds: `[${rect.x},${rect.y}][${rect.x + rect.width},${rect.y + rect.height}]`,
    displayed: true,
    hint: widget.hint,
    'showing-hint': widget.kind === 'field' ? !widget.text : undefined,
  }
}

function iosAttributes({ widget, rect, type, shown, children }: Element, index: number): Attributes {
  const label = widget.label ?? (widget.kind === 'field' ? '' : widget.text)
  const values: Partial<Record<Widget['kind'], string>> = {
    text: label,
    field: widget.text || widget.hint,
    switch: widget.checked ? '1' : '0',
    button: widget.selected ? '1' : undefined,
  }
  return {
    type,
    value: values[widget.kind],
    name: widget.id ?? (label || undefined),
    label,
    enabled: widget.enabled ?? true,
    visible: shown !== undefined,
    accessible: (widget.children ?? children).length === 0,
    ...rect,
    index,
    placeholderValue: widget.hint,
  }
}
