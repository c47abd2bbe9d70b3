import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import OpenAI from 'openai'
import { describe, expect, onTestFinished, test } from 'vitest'
import { SCRIPTED_MODEL_HEADER } from '../../src/agents/scripted-model.js'
import { startScriptedModel } from '../../src/scripted-model/index.js'

const STEPS = [{ shell: 'ls' }, { say: 'All done.' }]
const parameters = { type: 'object', properties: { command: { type: 'string' } } }

async function start(steps = STEPS) {
  const model = await startScriptedModel({ steps })
  onTestFinished(model.close)
  const post = (path, body, headers = {}) =>
    fetch(new URL(path, model.baseUrl), {
      method: 'POST',
      headers,
      body: Buffer.isBuffer(body) ? body : JSON.stringify(body),
    })
  return { model, post }
}

async function framesOf(response) {
  const data = [...(await response.text()).matchAll(/^data: (\{.*)$/gm)]
  return data.map(([, json]) => JSON.parse(json))
}

/** `bucketsOf` reads a stream as the vendor bills it: input, cache reads, cache writes, output. */
const PROTOCOLS = {
  chat: {
    path: '/chat/completions',
    request: (results) => ({
      model: 'm',
      stream: true,
      tools: [{ type: 'function', function: { name: 'bash', parameters } }],
      messages: results.map((content) => ({ role: 'tool', content })),
    }),
    bucketsOf(frames) {
      const { prompt_tokens, prompt_tokens_details, completion_tokens } = frames.at(-1).usage
      return [
        prompt_tokens - prompt_tokens_details.cached_tokens,
        prompt_tokens_details.cached_tokens,
        0,
        completion_tokens,
      ]
    },
    unauthorized: { error: { code: 'invalid_api_key' } },
  },
  responses: {
    path: '/responses',
    request: (results) => ({
      model: 'm',
      stream: true,
      input: [
        {
          type: 'additional_tools',
          tools: [{ type: 'namespace', name: 'functions', tools: [{ type: 'function', name: 'bash', parameters }] }],
        },
        ...results.map((output) => ({ type: 'function_call_output', output })),
      ],
    }),
    bucketsOf(frames) {
      const { input_tokens, input_tokens_details, output_tokens } = frames.at(-1).response.usage
      const { cached_tokens: read, cache_write_tokens: written } = input_tokens_details
      return [input_tokens - read - written, read, written, output_tokens]
    },
    unauthorized: { error: { code: 'invalid_api_key' } },
  },
  messages: {
    path: '/messages?beta=true',
    request: (results) => ({
      model: 'm',
      stream: true,
      tools: [{ name: 'bash', input_schema: parameters }],
      messages: results.map((content) => ({ role: 'user', content: [{ type: 'tool_result', content }] })),
    }),
    bucketsOf(frames) {
      const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = frames[0].message.usage
      return [input_tokens, cache_read_input_tokens, cache_creation_input_tokens, frames.at(-2).usage.output_tokens]
    },
    unauthorized: { type: 'error', error: { type: 'authentication_error' } },
  },
  gemini: {
    path: '/v1beta/models/m:streamGenerateContent?alt=sse',
    request: (results) => ({
      tools: [{ functionDeclarations: [{ name: 'bash', parametersJsonSchema: parameters }] }],
      contents: results.map((output) => ({ role: 'user', parts: [{ functionResponse: { response: { output } } }] })),
    }),
    bucketsOf(frames) {
      const usage = frames.at(-1).usageMetadata
      const cached = usage.cachedContentTokenCount
      return [usage.promptTokenCount - cached, cached, 0, usage.candidatesTokenCount + usage.thoughtsTokenCount]
    },
    unauthorized: { error: { code: 401, status: 'UNAUTHENTICATED' } },
  },
}

describe.each(Object.entries(PROTOCOLS))('%s', (name, { path, request, bucketsOf, unauthorized }) => {
  test('plays interleaved conversations from their own place, under any prefix, and totals what it sent', async () => {
    const { model, post } = await start()
    const replies = []
    for (const [prefix, results] of [
      ['', []],
      ['/v1', []],
      ['/gateway/v1', ['a.txt']],
    ]) {
      replies.push(await framesOf(await post(prefix + path, request(results))))
    }

    const texts = replies.map((frames) => JSON.stringify(frames))
    expect(texts.map((text) => text.includes('"name":"bash"'))).toEqual([true, true, false])
    expect(texts.map((text) => text.includes('All done.'))).toEqual([false, false, true])
    const buckets = replies.map(bucketsOf)
    expect(new Set([...buckets[0], ...buckets[2]]).size).toBeGreaterThanOrEqual(7)
    const [input, cached, created, output] = buckets.reduce((sum, each) => sum.map((value, at) => value + each[at]))
    expect(model.totals()).toMatchObject({
      requests: 3,
      inputTokens: input,
      cachedInputTokens: cached,
      cacheCreationInputTokens: created,
      outputTokens: output,
      totalTokens: input + created + output,
    })
    expect(model.requests[2]).toMatchObject({ protocol: name, body: request(['a.txt']) })
  })

  test("fails in the vendor's shape, and counts no tokens for it", async () => {
    const { model, post } = await start([{ fail: 401 }])
    const response = await post(path, request([]))
    expect([response.status, response.headers.has(SCRIPTED_MODEL_HEADER)]).toEqual([401, true])
    expect(await response.json()).toMatchObject(unauthorized)
    expect(model.totals()).toMatchObject({ requests: 0, totalTokens: 0 })
  })

  test('answers 200 or 400 whichever field of a request is garbled', async () => {
    const { post } = await start()
    const valid = request(['a'])
    const property = fc.asyncProperty(fc.constantFrom(...Object.keys(valid)), fc.jsonValue(), async (field, value) => {
      const response = await post(path, { ...valid, [field]: value })
      expect([200, 400], await response.text()).toContain(response.status)
    })
    await fc.assert(property, { seed: 1, numRuns: 30 })
  })
})

test("OpenAI's own client puts both of its streams together", async () => {
  const { model } = await start([{ say: 'Looking.' }, ...STEPS])
  const client = new OpenAI({ baseURL: model.baseUrl, apiKey: 'made-up' })
  const call = { name: 'bash', arguments: '{"command":"ls"}' }

  const completion = await client.chat.completions.stream(PROTOCOLS.chat.request([])).finalChatCompletion()
  expect(completion.choices[0].message).toMatchObject({ content: 'Looking.', tool_calls: [{ function: call }] })
  const tools = [{ type: 'function', name: 'bash', parameters }]
  const response = await client.responses.stream({ model: 'm', input: 'Go.', tools }).finalResponse()
  expect(response.output).toMatchObject([{ type: 'reasoning' }, { content: [{ text: 'Looking.' }] }, call])
})

test('a request without tools is counted apart, spends no failure, and gets JSON when it asks for it', async () => {
  const { model, post } = await start([{ fail: 500, times: 1 }])
  const responseJsonSchema = { type: 'OBJECT', required: ['pick'], properties: { pick: { enum: ['flash', 'pro'] } } }
  const side = await post('/models/m:generateContent', { contents: [], generationConfig: { responseJsonSchema } })

  expect((await side.json()).candidates[0].content.parts.at(-1)).toEqual({ text: '{"pick":"flash"}' })
  expect(model.totals()).toMatchObject({ requests: 0, totalTokens: 0, side: { requests: 1 } })
  expect((await post('/messages', PROTOCOLS.messages.request([]))).status).toBe(500)
})

test('identifies itself on every reply, and explains a request that it cannot take', async () => {
  const { model, post } = await start()
  const replies = [
    await fetch(`${model.baseUrl}/models`),
    await post('/v1/embeddings', {}),
    await post('/v1/messages', Buffer.from('{')),
    await post('/v1/responses', { model: 'm', input: [], previous_response_id: 'resp_1' }),
  ]
  expect(replies.map(({ status }) => status)).toEqual([200, 404, 400, 400])
  expect(replies.filter(({ headers }) => !headers.has(SCRIPTED_MODEL_HEADER))).toEqual([])
  expect(await replies[3].text()).toContain('no conversation is stored here')
})

test('takes gzip, and bounds what it reads and what it keeps', async () => {
  const { model, post } = await start()
  const send = async (megabytes) => {
    const body = gzipSync(JSON.stringify(PROTOCOLS.chat.request(['x'.repeat(megabytes * 2 ** 20)])))
    return (await post('/chat/completions', body, { 'content-encoding': 'gzip' })).status
  }
  expect([await send(20), await send(20), await send(33)]).toEqual([200, 200, 400])
  expect(model.requests.length).toBe(1)
})

test('refuses wrong steps before it listens', async () => {
  await expect(startScriptedModel({ steps: [{ write: 'a' }] })).rejects.toThrow('[0].content')
})
