import { type IncomingMessage, request as requestPlainly } from 'node:http'
import { request as requestSecurely } from 'node:https'
import type { Duplex } from 'node:stream'
import { errorOfStatus } from '../vendors/failures.js'

const HANDSHAKE_LIMIT_MS = 60_000

export type Closing = { by: 'client' } | { by: 'browser'; clientSilentMs: number }

/** Passes a WebSocket on to `url`, byte for byte, and settles when either side has closed. No error names the URL. */
export function relaySocket({ headers }: IncomingMessage, client: Duplex, url: URL): Promise<Closing> {
  const isSecure = url.protocol === 'wss:'
  const handshake = Object.entries(headers).filter(([name]) => /^(connection|upgrade|sec-websocket-.*)$/.test(name))
  const onward = (isSecure ? requestSecurely : requestPlainly)(url.href.replace(/^ws/, 'http'), {
    headers: Object.fromEntries(handshake),
    timeout: HANDSHAKE_LIMIT_MS,
    agent: false,
  })
  return new Promise<Closing>((resolve, reject) => {
    let closing: Closing = { by: 'client' }
    client.on('close', () => resolve(closing))
    onward.on('timeout', () => reject(errorOfStatus(undefined, 'the hosted browser did not answer')))
    onward.on('error', () => reject(errorOfStatus(undefined, 'the hosted browser could not be reached')))
    onward.on('response', ({ statusCode }) =>
      reject(errorOfStatus(statusCode, `the hosted browser refused the connection with ${statusCode}`)),
    )
    onward.on('upgrade', (response, browser, head) => {
      const lines = Object.entries(response.headers).map(([name, value]) => `${name}: ${value}\r\n`)
      client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`)
      client.write(head)
      client.on('close', () => browser.destroy())
      browser.setTimeout(0).setNoDelay(true)
      let spokeAt = performance.now()
      const noteClosing = (): void => {
        if (!client.destroyed && closing.by === 'client')
          closing = { by: 'browser', clientSilentMs: performance.now() - spokeAt }
      }
      browser.on('end', noteClosing).on('error', noteClosing)
      browser.on('error', () => client.destroy()).on('close', () => client.end(() => resolve(closing)))
      client.pipe(browser).pipe(client)
      client.on('data', () => {
        spokeAt = performance.now()
      })
    })
    onward.end()
  }).finally(() => onward.destroy())
}
