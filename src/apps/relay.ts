// Copied into sandboxes as a single file, so it imports only Node's own modules.
import { once } from 'node:events'
import { connect, createServer, type ListenOptions, type NetConnectOpts } from 'node:net'

/** Forwards connections. Two of these, joined by a Unix socket, let a sandbox with no network reach one app. */
export async function startRelay(from: ListenOptions, to: NetConnectOpts): Promise<() => void> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ ...to, allowHalfOpen: true, noDelay: true })
    client.on('error', () => upstream.destroy())
    upstream.on('error', () => client.destroy())
    client.pipe(upstream).pipe(client)
  })
  await once(server.listen(from), 'listening')
  return () => void server.close()
}
