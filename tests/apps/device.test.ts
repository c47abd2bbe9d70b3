import { once } from 'node:events'
import fc from 'fast-check'
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest'
import * as ferry from '../../fixtures/apps/ferry/source/app.js'
import { Gap, WebDriverError } from '../../src/apps/device/errors.js'
import { findAll } from '../../src/apps/device/locators/find.js'
import { mobileAppSchema } from '../../src/apps/device/mobile-app.js'
import { Phone } from '../../src/apps/device/phone.js'
import { createDeviceServer } from '../../src/apps/device/server.js'

const app = mobileAppSchema.parse({ ...ferry })
const gaps = []
const server = createDeviceServer(app, (gap) => gaps.push(gap))
await once(server.listen(0, '127.0.0.1'), 'listening')
afterAll(() => server.close())
beforeEach(() => void gaps.splice(0))

async function send(path, body) {
  const options = body && { method: 'POST', body: JSON.stringify(body) }
  const { value } = await (await fetch(`http://127.0.0.1:${server.address().port}${path}`, options)).json()
  if (value?.error) throw new Error(value.error)
  return value
}

async function connect(platformName, more = {}) {
  const automationName = platformName === 'ios' ? 'XCUITest' : 'UiAutomator2'
  const alwaysMatch = { platformName, 'appium:options': { automationName, ...more } }
  const { sessionId, capabilities } = await send('/session', { capabilities: { alwaysMatch } })
  const call = (path, body) => send(`/session/${sessionId}${path}`, body)
  const all = async (using, value) => (await call('/elements', { using, value })).map(({ ELEMENT }) => ELEMENT)
  const on = async (id, path, body) => call(`/element/${(await all('id', id))[0]}${path}`, body)
  return {
    capabilities,
    call,
    all,
    on,
    texts: async (using, value) => Promise.all((await all(using, value)).map((id) => call(`/element/${id}/text`))),
    mobile: (name, args = {}) => call('/execute/sync', { script: `mobile: ${name}`, args: [args] }),
  }
}

const UI = '-android uiautomator'
const PREDICATE = '-ios predicate string'
const CHAIN = '-ios class chain'
const ID = 'com.skerry.tickets:id'

describe('locators', () => {
  test.each([
    ['android', 'id', 'tab_wallet', ['Wallet']],
    ['android', 'id', `${ID}/tab_wallet`, ['Wallet']],
    ['android', 'accessibility id', 'tab_wallet', []],
    ['android', 'class name', 'android.widget.EditText', ['Search ports']],
    ['android', UI, 'new UiSelector().textContains("to holm").instance(1)', ['Brinsay to Holm']],
    ['android', UI, 'UiSelector().resourceId("tab_wallet")', []],
    ['android', UI, 'text("Wallet").enabled(true)', ['Wallet']],
    ['android', UI, 'new UiScrollable(scrollable(true)).scrollIntoView(.text("Wyre to Aldport"))', ['Wyre to Aldport']],
    ['android', UI, 'new UiSelector().textMatches("(?i)\\d+ ROUTES");', ['16 routes']],
    ['android', UI, 'new UiSelector().textMatches("routes")', []],
    ['android', UI, `new UiSelector().text("Aldport to Holm").fromParent(new UiSelector().index(1))`, ['€5.00']],
    [
      'android',
      UI,
      'new UiSelector().resourceIdMatches(".*tabs").childSelector(new UiSelector().selected(true))',
      ['Routes'],
    ],
    ['android', UI, 'new UiSelector().text("Wyre to Aldport")', []],
    [
      'android',
      UI,
      'new UiScrollable(new UiSelector().scrollable(true)).scrollTextIntoView("Wyre to Aldport")',
      ['Wyre to Aldport'],
    ],
    ['android', UI, 'new UiScrollable(new UiSelector().scrollable(true)).scrollTextIntoView("Atlantis")', []],
    ['android', 'xpath', '//*[@text="Aldport to Holm"]/following-sibling::*', ['€5.00']],
    ['android', 'xpath', '//android.widget.Button[@text = ("Clear", "Wallet")]', ['Clear', 'Wallet']],
    ['android', 'xpath', '//*[matches(@text, "^clear$", "i")]', ['Clear']],
    ['android', 'css selector', 'android.widget.Button#tab_wallet', ['Wallet']],
    ['android', 'css selector', '#route_row [text$="to Orrin"]', ['Aldport to Orrin']],
    ['ios', 'accessibility id', 'tab_wallet', ['Wallet']],
    ['ios', 'class name', 'XCUIElementTypeTextField', ['Search ports']],
    ['ios', PREDICATE, 'label BEGINSWITH[cd] "WYRÉ" AND visible == 0', ['Wyre to Aldport']],
    ['ios', PREDICATE, `name IN {'tab_wallet', 'tab_tickets'} && NOT (label LIKE "T?ck*")`, ['Wallet']],
    ['ios', PREDICATE, 'label MATCHES "\\\\d+ routes" OR isWDEnabled == false', ['16 routes']],
    ['ios', CHAIN, '**/XCUIElementTypeCell[$label == "Aldport to Holm"$]/XCUIElementTypeStaticText[-1]', ['€5.00']],
    ['ios', CHAIN, 'XCUIElementTypeWindow/**/*[`name == "route_name"`][2]', ['Aldport to Calf Sound']],
    ['ios', CHAIN, 'XCUIElementTypeButton', []],
    ['ios', 'xpath', '//XCUIElementTypeButton[ends-with(lower-case(@label), "llet")]', ['Wallet']],
    ['ios', 'css selector', 'button[label="Clear"]', ['Clear']],
  ])('on %s, %s %s finds %j', async (platform, using, value, texts) => {
    expect(await (await connect(platform)).texts(using, value)).toEqual(texts)
  })

  test.each([
    ['android', UI, `new UiSelector().text('Wallet')`],
    ['android', UI, 'new UiSelector().label("Wallet")'],
    ['android', UI, 'new UiSelector().textMatches("(")'],
    ['android', PREDICATE, 'label == "Wallet"'],
    ['android', 'xpath', '//*[@text="Wallet"'],
    ['android', 'css selector', '[data-testid="wallet"]'],
    ['android', 'link text', 'Wallet'],
    ['ios', PREDICATE, 'text == "Wallet"'],
    ['ios', PREDICATE, 'label == "Wallet" AND'],
    ['ios', CHAIN, '**/XCUIElementTypeButton[0]'],
    ['ios', 'xpath', '//*[@label = ("Clear", "Wallet")]'],
  ])('on %s, %s %s is the test’s own mistake', async (platform, using, value) => {
    await expect((await connect(platform)).all(using, value)).rejects.toThrow('invalid selector')
    expect(gaps).toEqual([])
  })

  test('no jumble of a locator’s words makes the simulator itself fail', () => {
    const words = {
      [UI]: ['new UiSelector()', 'new UiScrollable(', '.text(', '.instance(', '.scrollIntoView(', '"a"', '1', ')', ';'],
      [PREDICATE]: ['label', 'rect.x', '==', 'IN', 'BETWEEN', 'MATCHES', '"("', '{', '1', '}', 'nil', 'NOT', '(', ')'],
      [CHAIN]: ['**/', '*', '/', '[', ']', '`', '$', 'name == "a"', '-1'],
      xpath: ['//', '*', '[', ']', '@text', '=', '"a"', 'count(', ')', '..', '1'],
      'css selector': ['#a', '.b', '[', ']', 'text', '=', '>', ':not(', ')', ',', '+'],
    }
    for (const [using, parts] of Object.entries(words)) {
      const phone = new Phone(app, app.devices.at(using.startsWith('-ios') ? -1 : 0))
      phone.activate()
      const isHandled = (chosen) => {
        try {
          return Array.isArray(findAll(phone, using, chosen.join(' ')))
        } catch (error) {
          return error instanceof WebDriverError || error instanceof Gap
        }
      }
      fc.assert(fc.property(fc.array(fc.constantFrom(...parts), { maxLength: 6 }), isHandled), { seed: 1, numRuns: 40 })
    }
  })
})

test('what Appium has and the simulator lacks is a gap, and what Appium lacks too is not', async () => {
  const [android, ios] = [await connect('android'), await connect('ios')]
  await expect(android.mobile('tap')).rejects.toThrow('unknown method')
  await expect(android.mobile('scrollGesture', { direction: 'down' })).rejects.toThrow('invalid argument')
  await expect(android.call('/title')).rejects.toThrow('unknown command')
  await expect(android.on('routes_search', '/attribute/value')).rejects.toThrow('unknown command')
  expect(gaps).toEqual([])

  await expect(android.mobile('fingerprint')).rejects.toThrow('unsupported operation')
  await expect(ios.all(PREDICATE, 'ANY label == "a"')).rejects.toThrow('unsupported operation')
  expect(gaps).toEqual(['the command mobile: fingerprint', 'ANY in a predicate'])
})

test('system apps and special keys are gaps, and an app that no device has is not', async () => {
  const [android, ios] = [await connect('android'), await connect('ios')]
  await expect(android.mobile('activateApp', { appId: 'com.skerry.typo' })).rejects.toThrow('unknown error')
  await android.mobile('startActivity', { intent: 'com.skerry.tickets/.MainActivity', stop: true })
  expect(gaps).toEqual([])

  for (const request of [
    () => android.mobile('activateApp', { appId: 'com.android.settings' }),
    () => android.mobile('startActivity', { component: 'com.android.settings/.Settings' }),
    () => android.mobile('viewportRect'),
    () => android.on('routes_search', '/value', { text: 'Holm\uE004' }),
    () => ios.mobile('launchApp', { bundleId: 'com.apple.Preferences' }),
    () => ios.mobile('keys', { keys: [{ key: 'a', modifierFlags: 16 }] }),
  ]) {
    await expect(request()).rejects.toThrow('unsupported operation')
  }
  // A fault of the simulator's own would be refused in the same way.
  expect(gaps.join()).not.toContain('Error')
})

test('a list scrolls by gesture and by touch, and Android drops the rows that leave the screen', async () => {
  const { call, all, texts, mobile } = await connect('android')
  const [[elementId], [firstRow]] = [await all('id', 'routes_list'), await all('id', 'route_row')]
  expect(await mobile('scrollGesture', { elementId, direction: 'down', percent: 0.2 })).toBe(true)
  expect(await mobile('scrollGesture', { elementId, direction: 'down', percent: 3 })).toBe(false)
  expect((await texts('id', 'route_name')).at(-1)).toBe('Wyre to Aldport')
  await expect(call(`/element/${firstRow}/click`, {})).rejects.toThrow('stale element reference')

  const moveTo = (y) => ({ type: 'pointerMove', x: 500, y })
  const actions = [moveTo(700), { type: 'pointerDown' }, moveTo(2000), { type: 'pointerUp' }]
  await call('/actions', { actions: [{ type: 'pointer', actions }] })
  expect((await texts('id', 'route_name'))[0]).toBe('Aldport to Brinsay')
})

test('on iOS, typing brings up a keyboard that takes the taps meant for what it covers', async () => {
  const { call, on, mobile } = await connect('ios')
  await mobile('deepLink', { url: 'skerry://route/ALD-BRI' })
  await on('buy_code', '/value', { text: 'x' })
  await on('buy_pay', '/click', {})
  await expect(call('/alert/text')).rejects.toThrow('no such alert')

  await on('Done', '/click', {})
  await on('buy_pay', '/click', {})
  expect(await call('/alert/text')).toBe('Confirm payment\nPay €4.50 from your wallet?')
  await call('/alert/accept', {})
  expect(await on('receipt_paid', '/text')).toBe('€4.50')
})

test('data outlives the app’s process and a noReset session, but not a plain session', async () => {
  const balanceOf = async ({ on }) => {
    await on('tab_wallet', '/click', {})
    return on('wallet_balance', '/text')
  }
  const first = await connect('android')
  await balanceOf(first)
  await first.on('wallet_amount', '/value', { text: '5' })
  await first.on('wallet_top_up', '/click', {})
  await vi.waitFor(async () => expect(await first.on('wallet_balance', '/text')).toBe('€25.00'), { timeout: 30_000 })
  await first.mobile('terminateApp', { appId: ferry.id })
  expect(await first.mobile('queryAppState', { appId: ferry.id })).toBe(1)

  expect(await balanceOf(await connect('android', { noReset: true }))).toBe('€25.00')
  expect(await balanceOf(await connect('android'))).toBe('€20.00')
})

test.each([
  ['android', { deviceName: 'Pixel 4a' }, 'emulator-5554'],
  ['android', { avd: 'Pixel_4a' }, 'emulator-5560'],
  ['android', { platformVersion: '11' }, 'ZY22F7KD4M'],
  [
    'ios',
    { deviceName: 'iPhone SE (3rd generation)', platformVersion: '16.4' },
    '4E6A9C13-F7D8-42B5-B0E9-83C2571DA64F',
  ],
])('on %s, %j picks %s', async (platform, wanted, udid) => {
  expect((await connect(platform, wanted)).capabilities).toMatchObject({ udid, simulated: true })
})

test('the network is the same by its old route and by its mobile command', async () => {
  const { call, mobile } = await connect('android')
  await call('/network_connection', { type: 4 })
  expect(await mobile('getConnectivity')).toEqual({ airplaneMode: false, wifi: false, data: true })
  await mobile('setConnectivity', { wifi: true })
  expect(await call('/network_connection')).toBe(6)
})

test('a device that is not connected gives no session', async () => {
  await expect(connect('android', { udid: 'emulator-1' })).rejects.toThrow('session not created')
})
