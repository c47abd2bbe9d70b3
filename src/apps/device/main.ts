// Serves a mobile app on simulated devices. It runs in a sandbox that shows only this folder of the package.
// Usage: main.js <the app's module>
import type { AddressInfo } from 'node:net'
import { pathToFileURL } from 'node:url'
import { z } from 'zod'
import { GAP_PREFIX } from './errors.js'
import { mobileAppSchema } from './mobile-app.js'
import { createDeviceServer } from './server.js'

const file = process.argv[2] ?? ''
const app = mobileAppSchema.safeParse({ ...(await import(pathToFileURL(file).href)) })
if (!app.success) {
  console.error(`${file} does not export a mobile app: ${z.prettifyError(app.error)}`)
  process.exit(1)
}

const server = createDeviceServer(app.data, (what) => console.log(GAP_PREFIX + what.replace(/\s+/g, ' ').slice(0, 200)))
server.listen(Number(process.env.PORT ?? 4723), '127.0.0.1', () => {
  console.log(`Simulated Appium server at http://127.0.0.1:${(server.address() as AddressInfo).port}`)
})
