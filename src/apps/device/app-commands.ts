import { setTimeout as delay } from 'node:timers/promises'
import { z } from 'zod'
import { Gap, WebDriverError } from './errors.js'
import { click, typeKeys } from './gestures.js'
import { subtreeOf } from './hierarchy.js'
import { HOME_APPS, type Phone } from './phone.js'
import type { Session } from './session.js'

export type Command = (session: Session, args: Record<string, unknown>) => unknown

/** Appium has each of these as a route and as a `mobile:` command. */
export const APP_COMMANDS = {
  activateApp({ phone }, args) {
    // Clients switch to the home screen's process to reach system alerts, which here are in the app's hierarchy.
    if (appIdIn(args) === HOME_APPS[phone.platform]) return phone.alert ? undefined : phone.goHome()
    assertInstalled(phone, appIdIn(args))
    phone.activate()
  },
  terminateApp: ({ phone }, args) => appIdIn(args) === phone.app.id && phone.terminate(),
  queryAppState: ({ phone }, args) => (appIdIn(args) === phone.app.id ? phone.appState : 0),
  isAppInstalled: ({ phone }, args) => appIdIn(args) === phone.app.id && phone.isInstalled,
  installApp({ phone }) {
    phone.terminate()
    phone.isInstalled = true
  },
  removeApp({ phone }, args) {
    if (appIdIn(args) !== phone.app.id || !phone.isInstalled) return false
    phone.terminate()
    if (!args.keepData) phone.clearData()
    phone.isInstalled = false
    return true
  },
  clearApp({ phone }, args) {
    assertInstalled(phone, appIdIn(args))
    phone.clearData()
  },
  async backgroundApp({ phone }, args) {
    const seconds = z.number().nullish().parse(args.seconds) ?? -1
    phone.goHome()
    if (seconds < 0) return
    await delay(seconds * 1000)
    phone.activate()
  },
  deepLink({ phone }, args) {
    assertInstalled(phone, String(args.package ?? args.bundleId ?? phone.app.id))
    phone.openLink(z.url().parse(args.url))
  },
  hideKeyboard({ phone }) {
    const wasShown = phone.isKeyboardShown
    phone.hideKeyboard()
    return wasShown
  },
  isKeyboardShown({ phone }) {
    phone.look()
    return phone.isKeyboardShown
  },
  getDeviceTime: () => new Date().toISOString().replace(/\.\d+Z$/, '+00:00'),
} satisfies Record<string, Command>

export function alertText(phone: Phone): string {
  const { alert } = phone
  if (!alert) throw new WebDriverError('no such alert', 'No alert is open')
  return `${alert.title}\n${alert.message}`
}

export function alertButtons(phone: Phone): string[] {
  alertText(phone)
  return [phone.alert?.dismiss?.text, phone.alert?.accept.text].filter((text) => text !== undefined)
}

export function answerAlert(phone: Phone, action: 'accept' | 'dismiss', buttonLabel?: unknown): void {
  const label = buttonLabel ?? alertButtons(phone).at(action === 'accept' ? -1 : 0)
  const button = subtreeOf(phone.look()).findLast(({ widget, shown }) => shown && widget.text === label)
  if (!button || !alertButtons(phone).includes(String(label))) {
    throw new WebDriverError('invalid element state', `The alert has no button '${label}'`)
  }
  click(phone, button)
}

const KEY_CODES = { home: 3, back: 4, zero: 7, a: 29, escape: 111, appSwitch: 187 }
const TYPED_KEYS: Record<number, string> = { 55: ',', 56: '.', 62: ' ', 66: '\n', 67: '\b', 69: '-', 84: '\n' }

export function pressKey(phone: Phone, code: number): void {
  const within = (first: number, keys: string): string | undefined => keys[code - first]
  const key =
    TYPED_KEYS[code] ?? within(KEY_CODES.zero, '0123456789') ?? within(KEY_CODES.a, 'abcdefghijklmnopqrstuvwxyz')
  if (key) typeKeys(phone, key)
  else if (code === KEY_CODES.back) phone.back()
  else if (code === KEY_CODES.escape) phone.hideKeyboard()
  else if (code === KEY_CODES.home || code === KEY_CODES.appSwitch) phone.goHome()
  else throw new Gap(`the key code ${code}`)
}

function appIdIn({ appId, bundleId }: Record<string, unknown>): string {
  return z.string('appId or bundleId is required').parse(appId ?? bundleId)
}

/** Every real device has such apps, and tests switch to one to interrupt their own. */
const SYSTEM_APPS = { android: /^com\.(google\.)?android\./, ios: /^com\.apple\./ }

function assertInstalled({ app, isInstalled, platform }: Phone, appId: string): void {
  if (appId !== app.id && SYSTEM_APPS[platform].test(appId)) throw new Gap(`the system app ${appId}`)
  if (appId !== app.id || !isInstalled) throw new WebDriverError('unknown error', `'${appId}' is not installed`)
}
