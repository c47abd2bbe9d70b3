import { createServer, type IncomingMessage, type Server } from 'node:http'
import { text } from 'node:stream/consumers'
import { z } from 'zod'
import { Gap, WebDriverError } from './errors.js'
import type { MobileApp } from './mobile-app.js'
import { Phone } from './phone.js'
import { runCommand } from './routes.js'
import { openSession, type Session } from './session.js'

/** An Appium server with the app's simulated devices connected. `onGap` hears of each request that it could not honour. */
export function createDeviceServer(app: MobileApp, onGap: (what: string) => void): Server {
  const phones = app.devices.map((device) => new Phone(app, device))
  const sessions = new Map<string, Session>()

  async function answer(request: IncomingMessage): Promise<unknown> {
    const body = parseBody(await text(request))
    const path = (request.url ?? '').replace(/^\/wd\/hub|\/?(\?.*)?$/g, '')
    const route = `${request.method} ${path}`
    if (route === 'GET /status') return { ready: true, message: 'Simulated Appium server', simulated: true }
    if (route === 'GET /devices') return app.devices.map(({ storage, ...device }) => device)
    if (route === 'POST /session') {
      const session = openSession(phones, body)
      sessions.set(session.id, session)
      return { sessionId: session.id, capabilities: session.capabilities }
    }
    const [, id, rest = ''] = /^\/session\/([^/]+)(.*)$/.exec(path) ?? []
    if (id === undefined) throw new WebDriverError('unknown command', `There is no route ${route}`)
    const session = sessions.get(id)
    if (!session) throw new WebDriverError('invalid session id', 'The session has ended, or never began')
    if (request.method === 'DELETE' && rest === '') return void sessions.delete(id)
    return runCommand(session, `${request.method} ${rest}`, body)
  }

  /** Anything unforeseen is a fault of the simulator or of the app's code, and so counts as a gap. */
  function refusalFor(error: unknown): WebDriverError {
    if (error instanceof WebDriverError) return error
    if (error instanceof z.ZodError) return new WebDriverError('invalid argument', z.prettifyError(error))
    const what = error instanceof Gap ? error.message : `an answer to this request (${error})`
    onGap(what)
    return new WebDriverError('unsupported operation', `The simulated device lacks ${what}. Use another way.`)
  }

  // A connection that timed out just as a test ended a wait would fail that test.
  return createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const [status, value] = await answer(request).then(
      (result) => [200, result ?? null] as const,
      (error: unknown) => {
        const { status, code, message } = refusalFor(error)
        return [status, { error: code, message, stacktrace: '' }] as const
      },
    )
    response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(JSON.stringify({ value }))
  })
}

function parseBody(json: string): Record<string, unknown> {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(json || '{}'))
  } catch {
    throw new WebDriverError('invalid argument', 'The body of a request must be a JSON object')
  }
}
