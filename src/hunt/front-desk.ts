import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'

export interface FrontDesk {
  mcpUrl: string
  /** A proxy that forwards nothing. A browser that is sent there for all but the app can load only the app. */
  deadEndUrl: string
  close(): void
}

/** The one loopback server of a hunt. The random path keeps other trials' agents from filing findings here. */
export async function openFrontDesk(tools: RequestListener): Promise<FrontDesk> {
  const mcpPath = `/${randomUUID()}/mcp`
  const server = createServer((request, response) => {
    if (request.url === mcpPath) return tools(request, response)
    const isProxied = !request.url?.startsWith('/')
    response
      .writeHead(isProxied ? 403 : 404, { 'content-type': 'text/plain' })
      .end(isProxied ? 'In this hunt, the browser stays on the app.\n' : '')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return { mcpUrl: origin + mcpPath, deadEndUrl: origin, close: () => server.close().closeAllConnections() }
}
