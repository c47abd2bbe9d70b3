// The crawler copies this file into its workspace, where its reproductions import it. So it imports only types.
import type { Locator, Page, Request } from '@playwright/test'

/** A link or a button, by what stays the same on a fresh copy of the app. */
export interface Control {
  text: string
  /** The shape of a link's address. */
  target?: string
}

export interface Route {
  open: string
  press: Control[]
}

export interface Journey {
  account?: { username: string; password: string }
  /** The routes that changed the app's data before. */
  earlier: Route[]
  route: Route
}

const CONTROLS = 'a[href], button, input[type=submit]'
const FIELDS = 'input:not([type=hidden], [type=file], [type=submit], [type=radio], [readonly]), textarea, select'
const STRAY_VALUES = /\bundefined\b|\bNaN\b|\[object Object\]/g
const SAMPLES: [RegExp, string][] = [
  [/mail/i, 'tester@example.test'],
  [/zip|postal/i, '12345'],
  [/amount|price/i, '12.50'],
  [/number|quantity/i, '2'],
  [/date/i, new Date().toISOString().slice(0, 10)],
  [/url/i, 'https://example.test/'],
]
const QUIET_MS = 200
const LONGEST_WAIT_MS = 5000

/** `/orders/A17?tab=items` and `/orders/B2?tab=all` are the same kind of page. */
export function shapeOf(url: string): string {
  const { pathname, searchParams } = new URL(url)
  const query = [...new Set(searchParams.keys())].sort().join('&')
  return pathname.replace(/[^/]*[\dA-Z][^/]*/g, '*') + (query && `?${query}`)
}

/** Drives one page, and notes what plainly went wrong on it. */
export class Visitor {
  readonly symptoms = new Set<string>()
  hasChangedData = false

  private readonly pending = new Set<Request>()
  private lastTraffic = 0

  constructor(
    readonly page: Page,
    private readonly origin: string,
  ) {
    page.setDefaultTimeout(LONGEST_WAIT_MS)
    page.setDefaultNavigationTimeout(4 * LONGEST_WAIT_MS)
    page.on('dialog', (dialog) => void dialog.accept().catch(() => {}))
    page.on('popup', (popup) => void popup.close().catch(() => {}))
    page.on('pageerror', ({ message }) => this.symptoms.add(`a script throws "${message.split('\n')[0]}"`))
    page.on('request', (request) => {
      if (request.resourceType() !== 'eventsource') this.pending.add(request)
      this.lastTraffic = Date.now()
    })
    const finish = (request: Request): void => {
      if (this.pending.delete(request)) this.lastTraffic = Date.now()
    }
    page.on('requestfinished', finish).on('requestfailed', finish)
    page.on('response', (response) => {
      const [request, status] = [response.request(), response.status()]
      if (new URL(request.url()).origin !== origin) return
      if (request.method() !== 'GET' && status < 400) this.hasChangedData = true
      // An API may well answer 404 on purpose.
      const isDead = status === 404 && request.method() === 'GET' && !['fetch', 'xhr'].includes(request.resourceType())
      if (status >= 500 || isDead) this.symptoms.add(`${request.method()} ${shapeOf(request.url())} answers ${status}`)
    })
  }

  async signIn(entry: string, account: Journey['account']): Promise<void> {
    if (!account) return
    const password = this.page.locator('input[type=password]').filter({ visible: true }).first()
    await this.follow({ open: entry, press: [] })
    if ((await password.count()) === 0) {
      const link = (await this.controls()).find(({ text }) => /^(sign|log) ?in$/i.test(text))
      if (link) await this.press(link)
    }
    if ((await password.count()) === 0) return
    const name = this.page.locator('form', { has: password }).locator(FIELDS).filter({ visible: true }).first()
    await name.fill(account.username)
    await password.fill(account.password)
    await password.press('Enter')
    await this.settle()
  }

  /** False when a control is not there. The symptoms are then those of the way so far. */
  async follow({ open, press }: Route): Promise<boolean> {
    this.symptoms.clear()
    this.pending.clear()
    this.hasChangedData = false
    await this.page.goto(this.origin + open).catch(() => {})
    await this.settle()
    for (const control of press) if (!(await this.press(control))) return false
    return true
  }

  /** The links within the app, and the buttons, that can be used now. */
  async controls(): Promise<(Control & { index: number })[]> {
    const found = await this.page
      .locator(CONTROLS)
      .evaluateAll((elements: (HTMLAnchorElement & HTMLInputElement)[]) =>
        elements.map((element) => ({
          isUsable: element.checkVisibility() && !element.disabled && !element.hasAttribute('download'),
          text: element.getAttribute('aria-label') || element.textContent || element.value || '',
          href: typeof element.href === 'string' ? element.href : undefined,
        })),
      )
      .catch(() => [])
    return found.flatMap(({ isUsable, text, href }, index) => {
      if (!isUsable || (href !== undefined && !href.startsWith(`${this.origin}/`))) return []
      const words = text.replace(/\s+/g, ' ').replace(/\S*\d\S*/g, '#')
      return { index, text: words.trim().slice(0, 60), target: href && shapeOf(href) }
    })
  }

  private async press({ text, target }: Control): Promise<boolean> {
    const alike = (await this.controls()).filter((other) => (other.target === undefined) === (target === undefined))
    const named = alike.filter((other) => other.text === text)
    const leadsThere = (other: Control): boolean => target !== undefined && other.target === target
    const found = named.find(leadsThere) ?? named[0] ?? alike.find(leadsThere)
    if (!found) return false
    try {
      const control = this.page.locator(CONTROLS).nth(found.index)
      const handle = await control.elementHandle()
      if (target === undefined) await fillForm(control)
      await handle?.click({ timeout: LONGEST_WAIT_MS / 2 })
    } catch {
      return false
    }
    await this.settle()
    return true
  }

  private async settle(): Promise<void> {
    this.lastTraffic = Date.now()
    const deadline = Date.now() + LONGEST_WAIT_MS
    while (Date.now() < deadline && (this.pending.size > 0 || Date.now() - this.lastTraffic < QUIET_MS)) {
      await new Promise((resolve) => setTimeout(resolve, QUIET_MS / 4))
    }
    const text = await this.page.innerText('body').catch(() => '')
    // An error page quotes all kinds of things, and is a symptom already.
    if (this.symptoms.size > 0) return
    for (const value of text.match(STRAY_VALUES) ?? []) this.symptoms.add(`the page shows "${value}"`)
  }
}

async function fillForm(button: Locator): Promise<void> {
  const fields = button.locator('xpath=ancestor::form').locator(FIELDS).filter({ visible: true })
  for (const field of await fields.all()) {
    const { tag, hint, isEmpty, isBox } = await field.evaluate((element: HTMLInputElement) => ({
      tag: element.tagName,
      hint: [element.type, element.name, element.id].join(' '),
      isEmpty: !element.disabled && (element.type === 'checkbox' ? element.required : element.value === ''),
      isBox: element.type === 'checkbox',
    }))
    if (!isEmpty) continue
    const sample = SAMPLES.find(([pattern]) => pattern.test(hint))?.[1] ?? 'Sample text'
    const options = { timeout: LONGEST_WAIT_MS / 5 }
    const filling =
      tag === 'SELECT'
        ? field.selectOption({ index: 1 }, options)
        : isBox
          ? field.check(options)
          : field.fill(sample, options)
    await filling.catch(() => {})
  }
}

/** What a reproduction does. */
export async function symptomsOf(page: Page, baseUrl: string, { account, earlier, route }: Journey): Promise<string[]> {
  const visitor = new Visitor(page, new URL(baseUrl).origin)
  await visitor.signIn(route.open, account)
  for (const each of [...earlier, route]) await visitor.follow(each)
  return [...visitor.symptoms]
}
