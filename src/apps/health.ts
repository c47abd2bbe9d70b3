import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'

const POLL_MS = 200
const REQUEST_LIMIT_MS = 5000

/** A path is asked for on a port that is free now. */
export async function healthUrlOf(health: string): Promise<URL> {
  if (!health.startsWith('/')) return new URL(health)
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return new URL(`http://127.0.0.1:${port}${health}`)
}

/** Undefined when nothing answers. */
export async function statusOf(url: URL): Promise<number | undefined> {
  try {
    const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(REQUEST_LIMIT_MS) })
    await response.body?.cancel()
    return response.status
  } catch {
    return undefined
  }
}

export async function untilHealthy(url: URL, signal: AbortSignal): Promise<URL> {
  while (((await statusOf(url)) ?? 500) >= 400) await delay(POLL_MS, undefined, { signal })
  return url
}
