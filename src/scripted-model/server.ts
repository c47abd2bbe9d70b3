import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { gunzipSync } from 'node:zlib'
import { z } from 'zod'
import { SCRIPTED_MODEL_HEADER } from '../agents/scripted-model.js'
import { InputError, messageOf } from '../errors.js'
import { createPlayer } from './player.js'
import { chat } from './protocols/chat.js'
import { gemini } from './protocols/gemini.js'
import { messages } from './protocols/messages.js'
import type { Protocol, Reply } from './protocols/protocol.js'
import { responses } from './protocols/responses.js'
import { type Step, stepsSchema } from './steps.js'
import { addReply, EMPTY_TALLY, madeUpUsage, type Totals } from './usage.js'

export interface ScriptedModelOptions {
  steps: Step[]
  /** Default: a free one. */
  port?: number
}

export interface ScriptedModel {
  /** Ends in `/v1`. Any other prefix works too. */
  baseUrl: string
  /** The usage that was sent so far, over all conversations. */
  totals(): Totals
  /** The first requests for a reply, in order: up to 1,000 of them, and 32 MiB. */
  requests: readonly RecordedRequest[]
  close(): Promise<void>
}

export interface RecordedRequest {
  protocol: Protocol['name']
  path: string
  headers: IncomingHttpHeaders
  body: unknown
}

const PROTOCOLS = [responses, messages, gemini, chat]
const MAX_BYTES = 32 * 1024 * 1024
const MAX_RECORDED_REQUESTS = 1000

/** Serves a script on loopback as if it were a model, in the protocol that each request speaks. */
export async function startScriptedModel({ steps, port = 0 }: ScriptedModelOptions): Promise<ScriptedModel> {
  const script = stepsSchema.safeParse(steps)
  if (!script.success) throw new InputError(`The script's steps are wrong:\n${z.prettifyError(script.error)}`)
  const play = createPlayer(script.data)
  const tallies = { main: EMPTY_TALLY, side: EMPTY_TALLY }
  const requests: RecordedRequest[] = []
  let bytesReceived = 0

  async function answer(
    protocol: Protocol,
    path: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const bytes = await readBody(request)
    const body: unknown = JSON.parse(bytes.toString())
    bytesReceived += bytes.length
    if (bytesReceived <= MAX_BYTES && requests.length < MAX_RECORDED_REQUESTS) {
      requests.push({ protocol: protocol.name, path, headers: request.headers, body })
    }

    const conversation = protocol.read(body, path)
    const move = play(conversation)
    if (move.kind === 'failure') {
      // Left to their own backoff, CLIs take minutes to give up.
      if (move.failure.status === 429 || move.failure.status >= 500) response.setHeader('retry-after', '1')
      return sendJson(response, move.failure.status, protocol.error(move.failure))
    }

    const reply: Reply = {
      id: randomBytes(12).toString('hex'),
      model: conversation.model,
      reasoning: 'Following the script.',
      text: move.text,
      call: move.call,
      usage: madeUpUsage(conversation.results.length, protocol.hasCacheWrites),
    }
    tallies[move.kind] = addReply(tallies[move.kind], reply.usage)
    if (!conversation.streams) return sendJson(response, 200, protocol.whole(reply))
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(protocol.stream(reply))
  }

  const server = createServer((request, response) => {
    response.setHeader(SCRIPTED_MODEL_HEADER, '1')
    const [path = ''] = (request.url ?? '').split('?')
    const protocol = request.method === 'POST' ? PROTOCOLS.find(({ route }) => route.test(path)) : undefined
    if (protocol) {
      answer(protocol, path, request, response).catch((error: unknown) => {
        const problem = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
        const message = `The scripted model cannot read this request: ${problem}`
        sendJson(response, 400, protocol.error({ status: 400, message }))
      })
    } else if (path.endsWith('/models')) {
      sendJson(response, 200, { object: 'list', data: [{ id: 'scripted', object: 'model' }] })
    } else {
      sendJson(response, 404, { error: { message: `The scripted model does not serve ${request.method} ${path}.` } })
    }
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')

  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    totals: () => ({ ...tallies.main, side: { ...tallies.side } }),
    requests,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  }
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = []
  let length = 0
  for await (const chunk of request as AsyncIterable<Buffer>) {
    length += chunk.length
    if (length <= MAX_BYTES) chunks.push(chunk)
  }
  if (length > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 2 ** 20} MiB`)
  const body = Buffer.concat(chunks)
  return request.headers['content-encoding'] === 'gzip' ? gunzipSync(body, { maxOutputLength: MAX_BYTES }) : body
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}
