// Browserbase's sessions, written from the source of its SDK and its pages on limits and metadata.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { connect } from 'node:net'
import { homedir } from 'node:os'
import { createInterface } from 'node:readline'
import { onTestFinished } from 'vitest'
import { BROWSER_PROBE_ARGUMENTS, findBrowsers } from '../../src/sandbox/browser.js'
import { temporaryFolder } from '../support/project.js'
import { startApi } from './server.js'

export const BROWSERBASE_KEY = 'bb_made_up_0123456789abcdef'
export const SIGNING_KEY = 'signed-0123456789abcdef'

/** Gives a session a Chromium of its own. Its resolver knows only the allowed domains. */
export async function chromiumFor({ browserSettings: { allowedDomains = ['127.0.0.1'] } }) {
  const rules = ['MAP * ~NOTFOUND', ...allowedDomains.map((domain) => `EXCLUDE ${domain}`)].join()
  const flags = ['--remote-debugging-port=0', `--user-data-dir=${temporaryFolder()}`, `--host-resolver-rules=${rules}`]
  const [binary] = findBrowsers(process.env.PATH.split(':'), homedir())
  const browser = spawn(binary, [...flags, ...BROWSER_PROBE_ARGUMENTS.filter((flag) => flag !== '--dump-dom')], {
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  })
  const url = await new Promise((resolve) =>
    createInterface({ input: browser.stderr }).on(
      'line',
      (line) => /ws:\S+/.test(line) && resolve(/ws:\S+/.exec(line)[0]),
    ),
  )
  return { url: new URL(url), stop: () => process.kill(-browser.pid, 'SIGKILL') }
}

/** Without `browserFor`, a connection only echoes. Each session is billed for 90 seconds. */
export async function startBrowserbase({ browserFor = undefined, mostAtOnce = 25 } = {}) {
  const sessions = []
  const errorOf = (statusCode, message) => ({ statusCode, message })
  const live = () => sessions.filter(({ info }) => info.status === 'RUNNING')
  const end = (session, status = 'COMPLETED') => {
    if (session.info.status !== 'RUNNING') return
    Object.assign(session.info, { status, endedAt: new Date(session.info.startedAt.getTime() + 90_000) })
    session.socket?.destroy()
    session.browser?.stop()
  }
  const find = (id) => sessions.find(({ info }) => info.id === id)
  onTestFinished(() => live().forEach((session) => void end(session)))

  const api = await startApi({
    errorOf,
    isAllowed: (headers) => headers['x-bb-api-key'] === BROWSERBASE_KEY,
    routes: {
      'POST /v1/sessions': async ({ body }) => {
        if (!(body.timeout >= 60 && body.timeout <= 21_600)) return [400, errorOf(400, 'Bad timeout')]
        if (live().length >= mostAtOnce) return [429, errorOf(429, 'Too many sessions'), { 'retry-after': '0.01' }]
        const info = {
          id: `b${sessions.length}`,
          status: 'RUNNING',
          startedAt: new Date(),
          userMetadata: body.userMetadata,
        }
        const session = { info, body }
        sessions.push(session)
        session.browser = await browserFor?.(body)
        return [
          201,
          { ...info, connectUrl: `${api.url.replace('http', 'ws')}/?id=${info.id}&signingKey=${SIGNING_KEY}` },
        ]
      },
      'GET /v1/sessions': ({ query }) => {
        const [, key, value] = /^user_metadata\['(\w+)'\]:'(.*)'$/.exec(query.get('q'))
        return [200, sessions.map(({ info }) => info).filter(({ userMetadata }) => userMetadata?.[key] === value)]
      },
      'GET /v1/sessions/(.+)': ({ id }) => [200, find(id).info],
      'POST /v1/sessions/(.+)': ({ id, body }) => {
        if (body.status !== 'REQUEST_RELEASE' || find(id).info.status !== 'RUNNING')
          return [400, errorOf(400, 'Not running')]
        end(find(id))
        return [200, find(id).info]
      },
    },
  })
  api.server.on('upgrade', async ({ url, headers }, socket) => {
    const query = new URL(url, api.url).searchParams
    const session = find(query.get('id'))
    socket.on('error', () => {})
    if (query.get('signingKey') !== SIGNING_KEY || session?.info.status !== 'RUNNING')
      return void socket.end('HTTP/1.1 410 Gone\r\n\r\n')
    session.socket = socket.on('end', () => session.body.keepAlive || end(session))
    if (!session.browser) {
      socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n')
      return void socket.pipe(socket)
    }
    const { port, host, pathname } = session.browser.url
    const browser = connect(port, '127.0.0.1').on('error', () => socket.destroy())
    await once(browser, 'connect')
    const lines = Object.entries({ ...headers, host }).map(([name, value]) => `${name}: ${value}\r\n`)
    browser.write(`GET ${pathname} HTTP/1.1\r\n${lines.join('')}\r\n`)
    socket.pipe(browser).pipe(socket)
  })
  const env = {
    BENCHMARK_BROWSER_HOST: 'browserbase',
    BROWSERBASE_API_KEY: BROWSERBASE_KEY,
    BROWSERBASE_BASE_URL: api.url,
  }
  return { ...api, env, sessions, live, end }
}
