import { z } from 'zod'
import { APP_COMMANDS, alertButtons, answerAlert, type Command, pressKey } from './app-commands.js'
import { Gap, WebDriverError } from './errors.js'
import { click, drag, enterText, LONG_PRESS_MS, OPPOSITE, reveal, swipe, tapAt, typeKeys } from './gestures.js'
import { descendantsOf, type Element, pageSource } from './hierarchy.js'
import { centreOf, type Point, type Rect } from './layout.js'
import { findAll } from './locators/find.js'
import { parsePredicate } from './locators/predicate.js'
import type { Platform } from './mobile-app.js'
import { ELEMENT_KEY, type Session } from './session.js'

type Args = Parameters<Command>[1]

const direction = z
  .string()
  .toLowerCase()
  .pipe(z.enum(['up', 'down', 'left', 'right']))
const number = z.number()
const positive = z.number().positive()
const noEffect: Command = () => null

const SHARED: Record<string, Command> = {
  ...APP_COMMANDS,
  getContexts: () => [],
  isLocked: () => false,
  unlock: noEffect,
  getClipboard: ({ phone }) => phone.clipboard,
  setClipboard({ phone }, { content }) {
    phone.clipboard = z.string().parse(content)
  },
  deviceInfo: ({ phone: { device } }) => ({ model: device.name, platformVersion: device.version, simulated: true }),
}

const ANDROID: Record<string, Command> = {
  clickGesture: (session, args) => press(session, args),
  doubleClickGesture: (session, args) => void [press(session, args), press(session, args)],
  longClickGesture: (session, args) => press(session, args, number.parse(args.duration ?? LONG_PRESS_MS)),
  swipeGesture: (session, args) =>
    void swipe(session.phone, areaOf(session, args), direction.parse(args.direction), positive.parse(args.percent)),
  scrollGesture: (session, args) => scroll(session, areaOf(session, args), args, positive.parse(args.percent)),
  flingGesture: (session, args) => scroll(session, areaOf(session, args), args, 1),
  dragGesture(session, args) {
    const element = elementIn(session, args)
    const from = element ? centreOf(element.rect) : pointOf(args.startX, args.startY)
    drag(session.phone, from, pointOf(args.endX, args.endY))
  },
  scroll(session, { strategy, selector }) {
    const method = new Map([
      ['accessibility id', 'description'],
      ['class name', 'className'],
    ]).get(String(strategy))
    const text = z.string().parse(selector)
    const target = method ? `new UiSelector().${method}(${JSON.stringify(text)})` : text
    const script = `new UiScrollable(new UiSelector().scrollable(true)).scrollIntoView(${target})`
    if (findAll(session.phone, '-android uiautomator', script).length === 0) throw notFound(text)
  },
  pinchOpenGesture: noEffect,
  pinchCloseGesture: noEffect,
  changePermissions: noEffect,
  resetAccessibilityCache: noEffect,
  acceptAlert: ({ phone }, { buttonLabel }) => answerAlert(phone, 'accept', buttonLabel),
  dismissAlert: ({ phone }, { buttonLabel }) => answerAlert(phone, 'dismiss', buttonLabel),
  pressKey: ({ phone }, { keycode }) => pressKey(phone, z.coerce.number().int().parse(keycode)),
  type: ({ phone }, { text }) => typeKeys(phone, z.string().parse(text)),
  performEditorAction: ({ phone }) => phone.hideKeyboard(),
  replaceElementValue: (session, { elementId, text }) =>
    enterText(session.phone, session.element(z.string().parse(elementId)), () => z.string().parse(text)),
  getCurrentPackage: ({ phone }) => phone.foregroundId,
  getCurrentActivity: ({ phone }) => (phone.appState === 4 ? '.MainActivity' : '.Launcher'),
  getDisplayDensity: () => 480,
  startActivity(session, { stop, uri, component, intent }) {
    const appId = /([\w.]+)\/[\w.$]+$/.exec(String(component ?? (uri ? '' : intent)))?.[1] ?? session.phone.app.id
    if (stop && appId === session.phone.app.id) session.phone.terminate()
    return uri ? APP_COMMANDS.deepLink(session, { url: uri }) : APP_COMMANDS.activateApp(session, { appId })
  },
  getConnectivity: ({ phone }) => phone.network,
  setConnectivity({ phone }, args) {
    const flag = z.boolean().optional()
    Object.assign(phone.network, z.object({ wifi: flag, data: flag, airplaneMode: flag }).parse(args))
  },
  shell() {
    throw new WebDriverError('unknown error', "The insecure feature 'adb_shell' is not enabled on this server")
  },
}

const IOS: Record<string, Command> = {
  tap: (session, args) => press(session, { ...args, ...pointOf(args.x, args.y) }),
  doubleTap: (session, args) => void [press(session, args), press(session, args)],
  touchAndHold: (session, args) => press(session, args, number.parse(args.duration) * 1000),
  swipe: (session, args) => void swipe(session.phone, viewOf(session, args), direction.parse(args.direction), 0.6),
  scroll(session, args) {
    const { phone } = session
    const within = elementIn(session, args) ?? phone.look()
    const { name, predicateString, toVisible } = args
    if (toVisible) return void reveal(phone, within)
    if (!name && !predicateString) {
      return void scroll(session, viewOf(session, args), args, positive.parse(args.distance ?? 0.5))
    }
    const matches = name
      ? ({ attributes }: Element) => attributes.name === name
      : parsePredicate(String(predicateString), phone)
    const target = descendantsOf(within).find(matches)
    if (!target) throw notFound(String(name ?? predicateString))
    reveal(phone, target)
  },
  scrollToElement: (session, { elementId }) => void reveal(session.phone, session.element(z.string().parse(elementId))),
  dragFromToForDuration: dragBetween,
  dragFromToWithVelocity: dragBetween,
  pinch: noEffect,
  shake: noEffect,
  setPermission: noEffect,
  alert({ phone }, args) {
    const action = z.enum(['accept', 'dismiss', 'getButtons']).parse(args.action)
    return action === 'getButtons' ? alertButtons(phone) : answerAlert(phone, action, args.buttonLabel)
  },
  launchApp: APP_COMMANDS.activateApp,
  killApp: APP_COMMANDS.terminateApp,
  activeAppInfo: ({ phone }) => ({ bundleId: phone.foregroundId, processArguments: { args: [], env: {} } }),
  pressButton: ({ phone }, { name }) => (z.string().parse(name).toLowerCase() === 'home' ? phone.goHome() : null),
  keys({ phone }, { keys }) {
    const given = z.array(z.union([z.string(), z.looseObject({ key: z.string() })])).parse(keys)
    if (given.some((key) => typeof key !== 'string' || key.startsWith('XCUIKeyboardKey'))) {
      throw new Gap('named keys and modifiers in mobile: keys')
    }
    typeKeys(phone, given.join(''))
  },
  source: ({ phone }) => pageSource(phone.look(), 'ios'),
}

/** The drivers' other commands, by their reference pages. */
const LACKING: Record<Platform, RegExp> = {
  android:
    /^(execEmuConsoleCommand|(start|stop)(LogsBroadcast|ScreenStreaming|Service|MediaProjectionRecording)|deviceidle|batteryInfo|list(Windows|Displays|Sms|Apps)|get(Permissions|Notifications|ChromeCapabilities|AppStrings|SystemBars|PerformanceData(Types)?|ActionHistory)|openNotifications|sensorSet|(pull|push|delete)File|pullFolder|broadcast|installMultipleApks|lock|(get|set|reset)Geolocation|refreshGpsCache|isMediaProjectionRecordingRunning|fingerprint|sendSms|gsm(Call|Signal|Voice)|power(AC|Capacity)|networkSpeed|toggleGps|isGpsEnabled|statusBar|(un)?scheduleAction|screenshots|[gs]etUiMode|sendTrimMemory|injectEmulatorCameraImage|bluetooth|nfc|setStylusHandwriting|viewport(Rect|Screenshot)|scrollBackTo)$/,
  ios: /^(selectPickerWheelValue|sendMemoryWarning|[gs]et(Pasteboard|Appearance|IncreaseContrast|SimulatedLocation)|list(Apps|Certificates|XCTestBundles|ConditionInducers)|(start|stop)(PerfRecord|LogsBroadcast|(Audio|Screen|XCTestScreen)Recording|(Network|System)Monitor)|(install|remove)Certificate|batteryInfo|rotate(DigitalCrown|Element)|perform(HandGesture|(Io|Indigo)HidEvent|AccessibilityAudit)|(push|expect)Notification|enrollBiometric|sendBiometricMatch|isBiometricEnrolled|clearKeychains|(get|reset)Permission|contentSize|setContentSize|siriCommand|(pull|push|delete)File|(pull|delete)Folder|configureLocalization|runXCTest|installXCTestBundle|viewport(Rect|Screenshot)|deviceScreenInfo|twoFingerTap|tapWithNumberOfTaps|forcePress|reset(LocationService|SimulatedLocation)|(en|dis)able(ConditionInducer|VoiceOver)|calibrateWebToRealCoordinatesTranslation|updateSafariPreferences|getAppStrings|lock|isVoiceOverEnabled|voiceOver(Move|CurrentSpeech)|getXCTestScreenRecordingInfo|simctl)$/,
}

const scriptSchema = z.object({ script: z.string(), args: z.array(z.unknown()).default([]) })

/** Runs `execute('mobile: <name>', args)`. A native app has no JavaScript to run any other script in. */
export function execute(session: Session, body: unknown): unknown {
  const { script, args } = scriptSchema.parse(body)
  const { platform } = session.phone
  const name = /^\s*mobile:\s*(\w+)\s*$/.exec(script)?.[1]
  if (!name) throw new WebDriverError('unknown method', 'Method is not implemented: a native app runs no scripts')
  const command = new Map(Object.entries({ ...SHARED, ...(platform === 'android' ? ANDROID : IOS) })).get(name)
  if (command) return command(session, z.record(z.string(), z.unknown()).parse(args[0] ?? {}))
  if (LACKING[platform].test(name)) throw new Gap(`the command mobile: ${name}`)
  throw new WebDriverError('unknown method', `Unsupported execute method 'mobile: ${name}' on ${platform}`)
}

function elementIn(session: Session, { elementId, element, locator }: Args): Element | undefined {
  if (locator) throw new Gap('a gesture’s locator argument')
  const given = elementId ?? element
  if (given === undefined || given === null) return undefined
  const reference = z.object({ [ELEMENT_KEY]: z.string() }).transform((each) => each[ELEMENT_KEY])
  return session.element(z.union([z.string(), reference]).parse(given))
}

function pointOf(x: unknown, y: unknown, origin: Point = { x: 0, y: 0 }): Point {
  return { x: origin.x + number.parse(x), y: origin.y + number.parse(y) }
}

/** With an element, coordinates count from its corner. */
function press(session: Session, args: Args, heldMs = 0): void {
  const element = elementIn(session, args)
  if (element && !args.x && !args.y) click(session.phone, element, heldMs)
  else tapAt(session.phone, pointOf(args.x, args.y, element?.rect), heldMs)
}

function areaOf(session: Session, args: Args): Rect {
  const element = elementIn(session, args)
  if (element) return element.rect
  return { ...pointOf(args.left, args.top), width: positive.parse(args.width), height: positive.parse(args.height) }
}

function viewOf(session: Session, args: Args): Rect {
  return elementIn(session, args)?.shown ?? session.phone.display
}

/** To scroll down, the finger goes up. */
function scroll({ phone }: Session, area: Rect, args: Args, screens: number): boolean {
  const finger = OPPOSITE[direction.parse(args.direction)]
  let left = screens
  while (swipe(phone, area, finger, Math.min(left, 1))) if (--left <= 0) return true
  return false
}

function dragBetween(session: Session, args: Args): void {
  const origin = elementIn(session, args)?.rect
  drag(session.phone, pointOf(args.fromX, args.fromY, origin), pointOf(args.toX, args.toY, origin))
}

function notFound(target: string): WebDriverError {
  return new WebDriverError('unknown error', `Could not scroll to '${target}'`)
}
