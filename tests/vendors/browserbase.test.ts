import { once } from 'node:events'
import { request } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { accountFor, withBrowserTime } from '../../src/accounting/token-usage.js'
import { withHostedBrowsers } from '../../src/hunt/hosted-browsers.js'
import { HostChecks } from '../../src/run/check-hosts.js'
import { startBrowserbase } from '../stand-ins/browserbase.js'
import { leasesIn, settingsWith } from '../support/hosted-hunt.js'

async function connectTo(cdpUrl) {
  const asking = request(cdpUrl.replace('ws', 'http'), { headers: { connection: 'Upgrade', upgrade: 'websocket' } })
  const [, socket] = await once(asking.end(), 'upgrade')
  socket.on('error', () => {}).write('hello')
  expect(String(await once(socket, 'data'))).toBe('hello')
  return socket
}

async function hunt(browserbase, use) {
  const { root, hosting } = settingsWith(browserbase.env)
  const used = await withHostedBrowsers(
    { seconds: 600, allowedDomains: ['shop.example'] },
    hosting,
    async (browsers) => {
      await use(browsers)
      return { ...(await browsers.close()), hasFailed: browsers.failed.aborted }
    },
  )
  expect([browserbase.live(), leasesIn(root)]).toEqual([[], []])
  return used
}

test('each connection gets a browser of its own, which is held to the app and timed', async () => {
  const browserbase = await startBrowserbase()
  const used = await hunt(browserbase, async ({ cdpUrl }) => {
    const [first] = [await connectTo(cdpUrl), await connectTo(cdpUrl)]
    await expect(connectTo(`${cdpUrl}x`)).rejects.toThrow()
    first.destroy()
    await expect.poll(() => browserbase.live().length).toBe(1)
  })

  expect(used).toEqual({ seconds: 180, hasFailed: false })
  expect(browserbase.bodiesOf(/POST \/v1\/sessions$/)).toMatchObject(
    Array(2).fill({ timeout: 720, keepAlive: false, browserSettings: { allowedDomains: ['shop.example'] } }),
  )
})

test('a busy minute passes, and a session whose reply was lost is released', async () => {
  const browserbase = await startBrowserbase()
  const headers = { 'retry-after': '0.01' }
  browserbase.fail(/POST \/v1\/sessions$/, 429, { headers })
  browserbase.fail(/POST \/v1\/sessions$/, 502, { headers, afterDoing: true })

  expect(await hunt(browserbase, ({ cdpUrl }) => connectTo(cdpUrl))).toMatchObject({ hasFailed: false })
  expect(browserbase.sessions).toHaveLength(2)
})

test('a browser that is denied is an outage', async () => {
  const used = await hunt(await startBrowserbase({ mostAtOnce: 1 }), async ({ cdpUrl }) => {
    await connectTo(cdpUrl)
    await expect(connectTo(cdpUrl)).rejects.toThrow()
  })
  expect(used).toMatchObject({ seconds: 90, hasFailed: true, outage: { cause: 'rate-limit' } })
})

test('a browser that Browserbase ends is an outage at once', async () => {
  const browserbase = await startBrowserbase()
  const used = await hunt(browserbase, async ({ cdpUrl, failed }) => {
    await connectTo(cdpUrl)
    browserbase.end(browserbase.sessions[0], 'TIMED_OUT')
    await once(failed, 'abort')
  })
  expect(used.outage.message).toContain('TIMED_OUT')
})

test.for([
  ['as it was told to', 0, 'COMPLETED', false],
  ['unasked', 60, 'COMPLETED', true],
  ['after ten idle minutes', 600, 'TIMED_OUT', false],
  ['for a reason that cannot be read', 0, undefined, true],
])('a browser that closes %s', async ([, silentSeconds, status, isOutage]) => {
  const browserbase = await startBrowserbase()
  if (!status) browserbase.fail(/GET \/v1\/sessions\//, 403)
  const used = await hunt(browserbase, async ({ cdpUrl }) => {
    const socket = await connectTo(cdpUrl)
    const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + silentSeconds * 1000)
    onTestFinished(() => clock.mockRestore())
    browserbase.end(browserbase.sessions[0], status)
    await once(socket, 'close')
  })
  expect(used.hasFailed).toBe(isOutage)
})

test('time that cannot be read is unknown', async () => {
  const browserbase = await startBrowserbase()
  browserbase.fail(/GET \/v1\/sessions\//, 403)
  expect(await hunt(browserbase, ({ cdpUrl }) => connectTo(cdpUrl))).toEqual({ seconds: null, hasFailed: false })
})

test('browser time is added to a cost, which is unknown without its time or its price', () => {
  const costWith = (costUsd, time) => withBrowserTime(accountFor({ costUsd }, {}), time).estimatedCostUsd

  expect(costWith(2, { seconds: 1800, pricePerHour: 0.5 })).toBe(2.25)
  expect(costWith(2, { seconds: 0 })).toBe(2)
  expect(costWith(2, { seconds: 1800 })).toBeNull()
  expect(costWith(2, { seconds: null, pricePerHour: 0.5 })).toBeNull()
  expect(costWith(null, { seconds: 1800, pricePerHour: 0.5 })).toBeNull()
})

test.for([
  [{ BROWSERBASE_API_KEY: '' }, /needs a key in BROWSERBASE_API_KEY/],
  [{ BROWSERBASE_API_KEY: 'bb_wrong_0123456789' }, /cannot be used: Browserbase: 401/],
  [{ BENCHMARK_MAX_COST_USD: '5' }, /Set BENCHMARK_BROWSER_PRICE_PER_HOUR/],
])('%j stops the run', async ([env, message]) => {
  const { config, hosting } = settingsWith({ ...(await startBrowserbase()).env, ...env })
  await expect(new HostChecks(config, hosting).checkBrowserHost()).rejects.toThrow(message)
})
