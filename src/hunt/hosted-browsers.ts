import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Duplex } from 'node:stream'
import { messageOf } from '../errors.js'
import { type Outage, VendorError } from '../vendors/failures.js'
import { accessTo, type Hosting } from '../vendors/hosting.js'
import { withLease } from '../vendors/leases.js'
import { browserbase, endSession, startSession } from './browserbase.js'
import { type Closing, relaySocket } from './socket-relay.js'

/** A browser that closes this soon after a command may have been told to. */
const OBEYS_WITHIN_MS = 5000
/** Browserbase closes a connection after 10 minutes without a command. The tool's next one gets a new browser. */
const IDLE_MS = 9.5 * 60_000

export interface BrowserUse {
  /** As it is billed. Null when that could not be found out. */
  seconds: number | null
  outage?: Outage
}

export interface HostedBrowsers {
  /** On loopback. Each connection to it gets a browser of its own, and no agent sees a key or a signed address. */
  cdpUrl: string
  /** Aborts when the agent was denied a browser or lost one, after which its hunt cannot count. */
  failed: AbortSignal
  /** Ends them all. */
  close(): Promise<BrowserUse>
}

/** `ended` is what Browserbase says of the browser, if it can be asked. */
function outageOf(closing: Closing, ended: { outage?: Outage } | undefined): Outage | undefined {
  if (closing.by === 'client') return ended?.outage
  if (closing.clientSilentMs >= IDLE_MS) return undefined
  if (ended && (ended.outage || closing.clientSilentMs < OBEYS_WITHIN_MS)) return ended.outage
  return { cause: 'overload', message: 'Browserbase closed a browser during the hunt' }
}

export function withHostedBrowsers<Result>(
  terms: { seconds: number; allowedDomains?: string[] },
  hosting: Hosting,
  use: (browsers: HostedBrowsers) => Promise<Result>,
): Promise<Result> {
  const access = accessTo(browserbase, hosting)
  return withLease(hosting.leases, { vendor: browserbase, access }, async ({ tag }) => {
    const used: BrowserUse = { seconds: 0 }
    const failure = new AbortController()
    const fail = (outage: Outage): void => {
      used.outage ??= outage
      failure.abort()
    }
    const serve = async (request: IncomingMessage, client: Duplex): Promise<void> => {
      const { id, connectUrl } = await startSession({ ...terms, tag }, access)
      let closing: Closing = { by: 'client' }
      try {
        if (!client.destroyed) closing = await relaySocket(request, client, new URL(connectUrl))
      } finally {
        const ended = await endSession(id, access).catch(() => undefined)
        used.seconds = ended && used.seconds !== null ? used.seconds + ended.seconds : null
        const outage = outageOf(closing, ended)
        if (outage) fail(outage)
      }
    }

    const cdpPath = `/devtools/browser/${randomUUID()}`
    const connections = new Map<Duplex, Promise<unknown>>()
    const server = createServer((_, response) => response.writeHead(404).end())
    server.on('upgrade', (request, client) => {
      client.on('error', () => client.destroy()).on('end', () => client.destroy())
      if (request.url !== cdpPath) return void client.destroy()
      const served = serve(request, client).catch((error: unknown) =>
        fail(error instanceof VendorError ? error.outage : { cause: 'network', message: messageOf(error) }),
      )
      connections.set(
        client,
        served.finally(() => client.destroy()),
      )
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const close = async (): Promise<BrowserUse> => {
      server.close().closeAllConnections()
      for (const client of connections.keys()) client.destroy()
      await Promise.all(connections.values())
      return used
    }
    try {
      const cdpUrl = `ws://127.0.0.1:${(server.address() as AddressInfo).port}${cdpPath}`
      return await use({ cdpUrl, failed: failure.signal, close })
    } finally {
      await close()
    }
  })
}
