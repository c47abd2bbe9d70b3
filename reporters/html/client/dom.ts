import type { TextTable } from '../page-data.js'

export type Child = Node | string | false | null | undefined | Child[]

/** The only way that this page makes elements. Strings become text, so nothing from a run is parsed as markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | undefined> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag)
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value)
  return fill(element, children)
}

export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  const add = (child: Child): void => {
    if (Array.isArray(child)) child.forEach(add)
    else if (child) parent.append(child)
  }
  parent.replaceChildren()
  add(children)
  return parent
}

export function button(label: string, onClick: () => void): HTMLButtonElement {
  const element = h('button', { type: 'button' }, label)
  element.addEventListener('click', onClick)
  return element
}

/** Buttons of which one is pressed, at first the first. */
export function choice<Item>(
  label: string,
  items: Item[],
  nameOf: (item: Item) => string,
  show: (item: Item) => void,
): HTMLElement {
  const buttons = items.map((item, index) =>
    button(nameOf(item), () => {
      press(index)
      show(item)
    }),
  )
  const press = (pressed: number): void => {
    for (const [index, each] of buttons.entries()) each.setAttribute('aria-pressed', String(index === pressed))
  }
  press(0)
  if (items[0] !== undefined) show(items[0])
  return h(
    'div',
    { class: 'choice', role: 'group', 'aria-label': label, hidden: items.length > 1 ? undefined : '' },
    buttons,
  )
}

export function badge(tone: string, text: string = tone): HTMLElement {
  return h('span', { class: `badge ${tone}` }, text)
}

export function note(...children: Child[]): HTMLElement {
  return h('p', { class: 'note' }, children)
}

export function list(items: Child[]): HTMLElement | false {
  return (
    items.length > 0 &&
    h(
      'ul',
      {},
      items.map((item) => h('li', {}, item)),
    )
  )
}

export function card(title: string, controls: Child, ...children: Child[]): HTMLElement {
  return h('section', { class: 'card' }, h('header', {}, h('h2', {}, title), controls), children)
}

/** Its content is made when it is first opened. */
export function disclosure(summary: Child, content: () => Child): HTMLDetailsElement {
  const details = h('details', {}, h('summary', {}, summary))
  details.addEventListener('toggle', () => details.append(h('div', {}, content())), { once: true })
  return details
}

/** A table that scrolls sideways by itself, also from the keyboard. */
export function table(label: string, className: string, header: Child[], body: Child): HTMLElement {
  const head = header.map((cell) => (cell instanceof HTMLTableCellElement ? cell : h('th', { scope: 'col' }, cell)))
  return h(
    'div',
    { class: 'scroll', role: 'region', 'aria-label': label, tabindex: '0' },
    h('table', { class: className }, h('thead', {}, h('tr', {}, head)), h('tbody', {}, body)),
  )
}

export function textTable(
  { title, rows: [header = [], ...rows] }: TextTable,
  showFigure: (text: string) => Child = String,
): HTMLElement {
  const isFigure = (cell = ''): boolean => cell.length < 40 && /^(n\/a|[-+]?(at least |under )?\$?\d)/.test(cell)
  const classes = header.map((_, column) =>
    column > 0 && rows.every((row) => isFigure(row[column])) ? 'figure' : undefined,
  )
  const cell = (text: string, column: number): HTMLElement =>
    column === 0
      ? h('th', { scope: 'row' }, text)
      : h('td', { class: classes[column] }, classes[column] ? showFigure(text) : text)
  return table(
    title,
    'plain',
    header.map((text, column) => h('th', { scope: 'col', class: classes[column] }, text)),
    rows.map((row) => h('tr', {}, row.map(cell))),
  )
}

export function withIntervalBelow(cell: string): Child {
  const [figure, interval] = cell.split(/ (?=\()/)
  return [figure, interval && [h('br'), h('small', {}, interval)]]
}
