import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { gunzipSync } from 'node:zlib'
import { onTestFinished } from 'vitest'
import { SCRIPTED_MODEL_HEADER } from '../../src/agents/scripted-model.js'

/** Plays one output item for each request to OpenAI's Responses API, on loopback. */
export async function startScriptedModel(items) {
  const requests = []
  const server = createServer(async (request, response) => {
    const body = await buffer(request)
    response.setHeader(SCRIPTED_MODEL_HEADER, '1')
    if (!request.url.endsWith('/responses')) return response.writeHead(404).end('{}')

    const step = requests.push(
      JSON.parse(String(request.headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body)),
    )
    const id = `response_${step}`
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 }
    const events = [
      { type: 'response.created', response: { id } },
      {
        type: 'response.output_item.done',
        output_index: 0,
        item: { id: `item_${step}`, call_id: `call_${step}`, ...items[step - 1] },
      },
      { type: 'response.completed', response: { id, status: 'completed', usage } },
    ]
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { requests, baseUrl: `http://127.0.0.1:${server.address().port}/v1` }
}
