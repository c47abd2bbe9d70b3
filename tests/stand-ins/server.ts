import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { SCRIPTED_MODEL_HEADER } from '../../src/agents/scripted-model.js'

/**
 * A vendor's API on loopback. `routes` maps patterns of "METHOD /path" to functions that give `[status, body, headers]`.
 * `fail(pattern, status)` spoils the next such request: with `afterDoing` its work is done first, and status 0 hangs up.
 */
export async function startApi({ isAllowed, errorOf, routes }) {
  const failures = []
  const requests = []
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://127.0.0.1')
    const [route, raw, { headers }] = [`${request.method} ${pathname}`, await buffer(request), request]
    const body = headers['content-type'] === 'application/json' && raw.length > 0 ? JSON.parse(raw) : undefined
    requests.push({ route, query, body, raw })
    const failure = failures.find((each) => each.pattern.test(route) && each.times-- > 0)
    const work = () => {
      if (!isAllowed(headers, route)) return [401, errorOf(401, `Refused ${JSON.stringify(headers)}`)]
      for (const [pattern, handle] of Object.entries(routes)) {
        const match = new RegExp(`^${pattern}$`).exec(route)
        if (match) return handle({ id: match[1], query, body, raw, headers })
      }
      return [404, errorOf(404, 'Not found')]
    }
    let reply = !failure || failure.afterDoing ? await work() : undefined
    if (failure?.status === 0) return void request.socket.destroy()
    if (failure) reply = [failure.status, failure.body ?? errorOf(failure.status, 'Scripted failure'), failure.headers]
    const [status, content, more] = reply
    response.writeHead(status, { 'content-type': 'application/json', [SCRIPTED_MODEL_HEADER]: '1', ...more })
    response.end(Buffer.isBuffer(content) ? content : JSON.stringify(content))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return {
    server,
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    bodiesOf: (pattern) => requests.filter(({ route }) => pattern.test(route)).map(({ body }) => body),
    fail: (pattern, status, more = {}) => failures.push({ pattern, status, times: 1, ...more }),
    recover: () => failures.splice(0),
  }
}
