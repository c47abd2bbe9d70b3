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
import { relaySocket } from './socket-relay.js'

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
      try {
        if (!client.destroyed) await relaySocket(request, client, new URL(connectUrl))
      } finally {
        const ended = await endSession(id, access).catch(() => undefined)
        used.seconds = ended && used.seconds !== null ? used.seconds + ended.seconds : null
        if (ended?.outage) fail(ended.outage)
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
