import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, request as forward, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import type { RunningApp } from './start.js'

/** More than anybody asserts on who has one wrong value in mind. */
const LARGE_CHARACTERS = 150

/** Serves an app with a random word in each response and in each large part of a page, and otherwise as it is. */
export async function withDisguise<Result>(
  app: RunningApp,
  use: (app: RunningApp) => Promise<Result>,
): Promise<Result> {
  const word = `w${randomBytes(4).toString('hex')}`
  const server = createServer((request, response) => {
    const { 'accept-encoding': _, ...headers } = request.headers
    const onward = forward({ host: '127.0.0.1', port: app.port, method: request.method, path: request.url, headers })
    onward.on('response', (answer) => relay(answer, response, word).catch(() => response.destroy()))
    onward.on('error', () => response.destroy())
    request.pipe(onward)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  try {
    return await use({ ...app, port, url: `http://127.0.0.1:${port}` })
  } finally {
    server.close().closeAllConnections()
  }
}

async function relay(answer: IncomingMessage, response: ServerResponse, word: string): Promise<void> {
  const { 'content-length': _, 'content-security-policy': __, ...headers } = answer.headers
  const kind = /html|json/.exec(headers['content-type'] ?? '')?.[0]
  response.writeHead(answer.statusCode ?? 502, headers).flushHeaders()
  if (!kind) return pipeline(answer, response)
  const body = await text(answer)
  response.end(kind === 'html' ? body + scriptThatAdds(word) : withField(body, word))
}

function withField(json: string, word: string): string {
  try {
    const value: unknown = JSON.parse(json)
    const isLarge = json.length >= LARGE_CHARACTERS
    const marked = (_: string, part: unknown): unknown =>
      part?.constructor === Object && (isLarge || part === value) ? { ...part, [word]: 0 } : part
    return `${JSON.stringify(value, marked)} `
  } catch {
    return json
  }
}

function scriptThatAdds(word: string): string {
  return `<script>{
const mark = () => {
  for (const part of document.querySelectorAll('body, body :not(script, style, select, textarea)')) {
    const isLarge = part === document.body || (part.children.length > 0 && part.textContent.length >= ${LARGE_CHARACTERS})
    if (isLarge && ![...part.childNodes].some((node) => node.data === ' ${word}')) part.append(' ${word}')
  }
}
new MutationObserver(mark).observe(document, { childList: true, subtree: true })
mark()
}</script>`
}
