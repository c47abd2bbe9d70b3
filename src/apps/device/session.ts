import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { Gap, WebDriverError } from './errors.js'
import { type Element, subtreeOf } from './hierarchy.js'
import type { Phone } from './phone.js'

export const ELEMENT_KEY = 'element-6066-11e4-a52e-4f735466cecf'

const AUTOMATION_NAMES = { android: 'UiAutomator2', ios: 'XCUITest' }

const anyObject = z.record(z.string(), z.unknown())
const requestSchema = z.object({
  capabilities: z.object({ alwaysMatch: anyObject.default({}), firstMatch: z.array(anyObject).default([]) }),
})

const capabilitiesSchema = z.looseObject({
  platformName: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['android', 'ios'])),
  automationName: z.string(),
  platformVersion: z.coerce.string().optional(),
  deviceName: z.string().optional(),
  udid: z.string().optional(),
  avd: z.string().optional(),
  noReset: z.boolean().default(false),
  fullReset: z.boolean().default(false),
})

type Capabilities = z.output<typeof capabilitiesSchema>

const STANDARD_CAPABILITY =
  /:|^(browser(Name|Version)|platformName|acceptInsecureCerts|pageLoadStrategy|proxy|setWindowRect|timeouts|strictFileInteractability|unhandledPromptBehavior|webSocketUrl)$/

/** One client's hold on a device. */
export class Session {
  readonly id = randomUUID()
  implicitWaitMs = 0
  private readonly paths = new Map<string, string>()
  private readonly ids = new Map<string, string>()

  constructor(
    readonly phone: Phone,
    readonly capabilities: Record<string, unknown>,
  ) {}

  referenceTo({ path }: Element): Record<string, string> {
    const id = this.ids.get(path) ?? randomUUID()
    this.ids.set(path, id)
    this.paths.set(id, path)
    return { [ELEMENT_KEY]: id, ELEMENT: id }
  }

  element(id: string): Element {
    const path = this.paths.get(id)
    if (path === undefined) throw new WebDriverError('no such element', `No element has the id '${id}'`)
    const element = subtreeOf(this.phone.look()).find((each) => each.path === path)
    if (!element) throw new WebDriverError('stale element reference', `The element '${id}' is no longer on the screen`)
    return element
  }
}

/** Picks a device as Appium does, and starts the app on it: with its data cleared, unless `noReset` is set. */
export function openSession(phones: Phone[], request: unknown): Session {
  const wanted = parseCapabilities(request)
  const phone = pickPhone(phones, wanted)
  const { app, device } = phone
  const appId = wanted.appPackage ?? wanted.bundleId ?? app.id
  if (appId !== app.id) throw refusal(`The app '${appId}' is not installed on ${device.udid}`)

  if (!wanted.noReset || !phone.isInstalled) phone.clearData()
  phone.isInstalled = true
  phone.settings = {}
  phone.terminate()
  if (wanted.autoLaunch !== false) phone.activate()
  return new Session(phone, {
    ...wanted,
    platformName: device.platform === 'ios' ? 'iOS' : 'Android',
    platformVersion: device.version,
    udid: device.udid,
    ...(device.platform === 'ios'
      ? { deviceName: device.name, bundleId: app.id }
      : { deviceName: device.udid, deviceUDID: device.udid, deviceModel: device.name, appPackage: app.id }),
    simulated: true,
  })
}

function parseCapabilities(request: unknown): Capabilities {
  const { alwaysMatch, firstMatch } = requestSchema.parse(request).capabilities
  const given = { ...alwaysMatch, ...firstMatch[0] }
  const bare = Object.keys(given).find((name) => !STANDARD_CAPABILITY.test(name))
  if (bare)
    throw new WebDriverError('invalid argument', `The capability '${bare}' needs a vendor prefix such as appium:`)
  const entries = Object.entries({ ...given, ...anyObject.parse(given['appium:options'] ?? {}) })
  const wanted = capabilitiesSchema.parse(
    Object.fromEntries(entries.map(([name, value]) => [name.replace(/^appium:/, ''), value])),
  )
  if (wanted.noReset && wanted.fullReset) throw refusal('noReset and fullReset exclude each other')
  if (wanted.automationName.toLowerCase() !== AUTOMATION_NAMES[wanted.platformName].toLowerCase()) {
    throw refusal(`No driver named '${wanted.automationName}' is installed for ${wanted.platformName}`)
  }
  const automatic = ['autoAcceptAlerts', 'autoDismissAlerts', 'autoWebview'].find((name) => wanted[name])
  if (automatic) throw new Gap(`the capability ${automatic}`)
  return wanted
}

/** UiAutomator2 ignores `deviceName`, and takes the first device when nothing else narrows the choice. */
function pickPhone(phones: Phone[], wanted: Capabilities): Phone {
  const { platformName, platformVersion, udid, avd, deviceName } = wanted
  const connected = phones.filter(({ platform }) => platform === platformName)
  const hasVersion = (version: string): boolean => !platformVersion || `${version}.0.`.startsWith(`${platformVersion}.`)
  const phone = connected.find(({ device }) => {
    if (platformName === 'android' && avd) return device.avd === avd.replace(/^@/, '')
    if (udid) return device.udid === udid
    return hasVersion(device.version) && (platformName === 'android' || !deviceName || device.name === deviceName)
  })
  if (phone) return phone
  const known = connected.map(({ device }) => `${device.udid} (${device.version})`).join(', ')
  throw refusal(`No connected device matches ${avd ?? udid ?? platformVersion ?? deviceName}. Connected: ${known}`)
}

function refusal(message: string): WebDriverError {
  return new WebDriverError('session not created', message)
}
