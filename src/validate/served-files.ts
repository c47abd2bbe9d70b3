import { loadApp } from '../apps/app.js'
import type { DeviceProfile } from '../apps/device/mobile-app.js'
import { withApp } from '../apps/start.js'
import type { Host } from '../sandbox/host.js'

const MOST_FILES = 40
const LOCAL_ASSET = /(?:src=|href=|from |import )["'](\.{0,2}\/[\w./-]+\.(?:js|css))["']/g

/** The front page of a healthy app and the scripts and styles that it leads to, by path. */
export async function servedFiles(
  appDir: string,
  { host, signal }: { host: Host; signal: AbortSignal },
): Promise<(readonly [path: string, text: string])[]> {
  return withApp(host, await loadApp(appDir), signal, async ({ url }) => {
    const found = new Map([['/', '']])
    for (const [path] of found) {
      const text = await (await fetch(url + path, { signal })).text()
      found.set(path, text)
      for (const [, link = ''] of text.matchAll(LOCAL_ASSET)) {
        const next = new URL(link, url + path).pathname
        if (!found.has(next) && found.size < MOST_FILES) found.set(next, '')
      }
    }
    return [...found]
  })
}

/** The hierarchies that a healthy mobile app starts with: on each device, with the data that is there and without. */
export async function firstScreens(
  appDir: string,
  { host, signal }: { host: Host; signal: AbortSignal },
): Promise<string[]> {
  return withApp(host, await loadApp(appDir), signal, async ({ url }) => {
    const ask = async <Value>(route: string, body?: object): Promise<Value> => {
      const response = await fetch(url + route, { signal, ...(body && { method: 'POST', body: JSON.stringify(body) }) })
      return ((await response.json()) as { value: Value }).value
    }
    const screens = new Set<string>()
    for (const { platform, udid } of await ask<DeviceProfile[]>('/devices')) {
      const automationName = platform === 'ios' ? 'XCUITest' : 'UiAutomator2'
      for (const noReset of [true, false]) {
        const alwaysMatch = { platformName: platform, 'appium:options': { automationName, udid, noReset } }
        const { sessionId } = await ask<{ sessionId: string }>('/session', { capabilities: { alwaysMatch } })
        screens.add(await ask<string>(`/session/${sessionId}/source`))
      }
    }
    return [...screens]
  })
}
