import { setTimeout as delay } from 'node:timers/promises'
import { z } from 'zod'
import { performActions } from './actions.js'
import { APP_COMMANDS, alertText, answerAlert, type Command } from './app-commands.js'
import { attributeOf, textOf } from './attributes.js'
import { Gap, WebDriverError } from './errors.js'
import { execute } from './extensions.js'
import { click, enterText } from './gestures.js'
import { type Element, pageSource, subtreeOf } from './hierarchy.js'
import { findAll } from './locators/find.js'
import type { Session } from './session.js'

type Body = Parameters<Command>[1]

const NATIVE_CONTEXT = 'NATIVE_APP'
/** One white pixel. Nothing is drawn, but a hook that saves a screenshot must work. */
const SCREENSHOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=='
const POLL_MS = 50
const NETWORK_BITS = ['airplaneMode', 'wifi', 'data'] as const

/** Settings that would change what locators find. The rest tune speed, and are only stored. */
const LACKING_SETTING = /^(allowInvisibleElements|enableMultiWindows|disableIdLocatorAutocompletion)$/
/** Routes of Appium for hardware, files and media. Those of browsers, and those that Appium 3 dropped, are refused. */
const LACKING_ROUTE =
  /^\w+ \/(location|rotation|ime\/\w+|appium\/(device\/(pu(sh|ll)_f\w+)|execute_driver|compare_images|events|commands|extensions))$/

const SESSION_ROUTES: Record<string, Command> = {
  'GET ': ({ capabilities }) => capabilities,
  'GET /appium/capabilities': ({ capabilities }) => ({ capabilities }),
  'GET /timeouts': ({ implicitWaitMs }) => ({ implicit: implicitWaitMs }),
  'POST /timeouts'(session, { implicit }) {
    session.implicitWaitMs = z.number().min(0).nullish().parse(implicit) ?? session.implicitWaitMs
  },
  'GET /appium/settings': ({ phone }) => phone.settings,
  'POST /appium/settings'({ phone }, body) {
    const given = z.record(z.string(), z.unknown()).parse(body.settings)
    const lacking = Object.keys(given).find((name) => given[name] && LACKING_SETTING.test(name))
    if (lacking) throw new Gap(`the setting ${lacking}`)
    Object.assign(phone.settings, given)
  },
  'POST /element': (session, body) => findOne(session, body),
  'POST /elements': (session, body) => findMany(session, body),
  'GET /element/active'(session) {
    const focused = subtreeOf(session.phone.look()).find(({ path }) => path === session.phone.focusedPath)
    if (!focused) throw new WebDriverError('no such element', 'No element has the focus')
    return session.referenceTo(focused)
  },
  'GET /source': ({ phone }) => pageSource(phone.look(), phone.platform),
  'GET /screenshot': () => SCREENSHOT,
  'GET /window/rect': ({ phone: { display } }) => ({ x: 0, y: 0, width: display.width, height: display.height }),
  'GET /orientation': ({ phone }) => phone.orientation,
  'POST /orientation'({ phone }, { orientation }) {
    phone.orientation = z
      .string()
      .toUpperCase()
      .pipe(z.enum(['PORTRAIT', 'LANDSCAPE']))
      .parse(orientation)
  },
  'GET /network_connection': ({ phone: { network } }) =>
    NETWORK_BITS.reduce((type, name, bit) => type + (network[name] ? 2 ** bit : 0), 0),
  'POST /network_connection'({ phone }, body) {
    const given = body.parameters ?? body.type
    const type = z.int().parse(Object(given).type ?? given)
    for (const [bit, name] of NETWORK_BITS.entries()) phone.network[name] = (type & (2 ** bit)) !== 0
    return type
  },
  'GET /context': () => NATIVE_CONTEXT,
  'GET /contexts': () => [NATIVE_CONTEXT],
  'POST /context'(_session, { name }) {
    if (name !== NATIVE_CONTEXT) throw new WebDriverError('no such context', `There is no context '${name}'`)
  },
  'POST /back': ({ phone }) => phone.back(),
  'POST /url': APP_COMMANDS.deepLink,
  'POST /actions': performActions,
  'DELETE /actions': () => null,
  'POST /execute/sync': execute,
  'GET /alert/text': ({ phone }) => alertText(phone),
  'POST /alert/accept': ({ phone }) => answerAlert(phone, 'accept'),
  'POST /alert/dismiss': ({ phone }) => answerAlert(phone, 'dismiss'),
  'GET /se/log/types': ({ phone }) => [phone.platform === 'android' ? 'logcat' : 'syslog'],
  'POST /se/log': ({ phone }) => phone.logs.splice(0),
  'POST /appium/log_event': () => null,
  'POST /appium/start_recording_screen': () => '',
  'POST /appium/stop_recording_screen': () => '',
  'POST /appium/device/activate_app': APP_COMMANDS.activateApp,
  'POST /appium/device/terminate_app': APP_COMMANDS.terminateApp,
  'POST /appium/device/app_state': APP_COMMANDS.queryAppState,
  'POST /appium/device/app_installed': APP_COMMANDS.isAppInstalled,
  'POST /appium/device/install_app': APP_COMMANDS.installApp,
  'POST /appium/device/remove_app': APP_COMMANDS.removeApp,
  'POST /appium/device/hide_keyboard': APP_COMMANDS.hideKeyboard,
  'GET /appium/device/is_keyboard_shown': APP_COMMANDS.isKeyboardShown,
  'GET /appium/device/system_time': APP_COMMANDS.getDeviceTime,
}

const ELEMENT_ROUTES: Record<string, (element: Element, session: Session, body: Body) => unknown> = {
  'GET /text': textOf,
  'GET /name': ({ type, attributes }, { phone }) =>
    phone.platform === 'ios' ? type : (attributes['content-desc'] ?? null),
  'GET /rect': ({ rect }) => rect,
  'GET /displayed': ({ shown }) => shown !== undefined,
  'GET /enabled': ({ widget }) => widget.enabled ?? true,
  'GET /selected': ({ widget }) => widget.selected ?? false,
  'GET /screenshot': () => SCREENSHOT,
  'POST /click': (element, { phone }) => click(phone, element),
  'POST /clear': (element, { phone }) => enterText(phone, element, () => ''),
  'POST /value': (element, { phone }, { text }) => enterText(phone, element, (old) => old + z.string().parse(text)),
}

/** `route` is the method and what follows `/session/<id>`, as in `GET /source`. */
export function runCommand(session: Session, route: string, body: Body): unknown {
  const command = SESSION_ROUTES[route]
  if (command) return command(session, body)
  const [, method, id, rest] = /^(\w+) \/element\/([^/]+)(\/.+)$/.exec(route) ?? []
  if (id && rest) {
    if (rest === '/element') return findOne(session, body, id)
    if (rest === '/elements') return findMany(session, body, id)
    const attribute = /^\/(?:attribute|property)\/(.+)/.exec(rest)?.[1]
    if (attribute) return attributeOf(session.element(id), attribute, session.phone)
    const elementCommand = ELEMENT_ROUTES[`${method} ${rest}`]
    if (elementCommand) return elementCommand(session.element(id), session, body)
  }
  if (LACKING_ROUTE.test(route)) throw new Gap(`the route ${route}`)
  throw new WebDriverError('unknown command', `A native app does not support ${route}`)
}

async function findMany(session: Session, body: Body, withinId?: string): Promise<unknown[]> {
  const { using, value } = z.object({ using: z.string(), value: z.string() }).parse(body)
  const deadline = Date.now() + session.implicitWaitMs
  for (;;) {
    const found = findAll(session.phone, using, value, withinId === undefined ? undefined : session.element(withinId))
    if (found.length > 0 || Date.now() >= deadline) return found.map((element) => session.referenceTo(element))
    await delay(POLL_MS)
  }
}

async function findOne(session: Session, body: Body, withinId?: string): Promise<unknown> {
  const [first] = await findMany(session, body, withinId)
  if (first) return first
  throw new WebDriverError(
    'no such element',
    'An element could not be located on the page using the given search parameters.',
  )
}
