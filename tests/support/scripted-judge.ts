import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** The answer for one case: all as it should be, but for the verdicts given by criterion id. */
export function answerTo({ criteria }, verdicts = {}, extra = {}) {
  const verdictOn = (id) => verdicts[id] ?? (id.startsWith('pass') ? 'met' : 'not-met')
  const entries = Object.keys(criteria).map((id) => [id, { quote: '', reason: 'scripted', verdict: verdictOn(id) }])
  return { criteria: Object.fromEntries(entries), ...extra }
}

export function answerAll(cases, answer = (each) => answerTo(each)) {
  return { content: JSON.stringify(Object.fromEntries(Object.entries(cases).map(([id, each]) => [id, answer(each)]))) }
}

/** A chat completions endpoint on loopback. `reply` gives a message, or `{ status }`, `{ body }` or `{ hangUp }`. */
export async function startJudge(reply = (cases) => answerAll(cases)) {
  const judge = { reply, raw: [], calls: [], mostAtOnce: 0, isDown: false, baseUrl: '', env: {} }
  let inFlight = 0
  const server = createServer(async (request, response) => {
    const raw = await text(request)
    const body = JSON.parse(raw)
    const cases = JSON.parse(body.messages[1].content)
    const isCheck = typeof cases === 'string'
    judge.raw.push(raw)
    if (!isCheck) judge.calls.push({ cases, body, headers: request.headers })
    judge.mostAtOnce = Math.max(judge.mostAtOnce, ++inFlight)
    const given = judge.isDown ? { status: 401 } : isCheck ? { content: '{"ready":true}' } : await judge.reply(cases)
    inFlight--
    if (given.hangUp) return void request.socket.destroy()
    const usage = { prompt_tokens: 600, completion_tokens: 40, total_tokens: 660 }
    const error = { message: `refused ${request.headers.authorization}` }
    const completion = given.status ? { error } : { choices: [{ finish_reason: 'stop', message: given }], usage }
    response.writeHead(given.status ?? 200, { 'content-type': 'application/json', ...given.headers })
    response.end(given.body ?? JSON.stringify(completion))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())

  judge.baseUrl = `http://127.0.0.1:${server.address().port}/v1`
  judge.env = {
    BENCHMARK_JUDGE_PROVIDER: 'openai',
    BENCHMARK_JUDGE_MODEL: 'scripted',
    BENCHMARK_JUDGE_BASE_URL: judge.baseUrl,
    BENCHMARK_RETRY_DELAY_SECONDS: '0.01',
    OPENAI_API_KEY: 'made-up-judge-key',
  }
  return judge
}

/** A judge for whom a finding matches what has the same name. */
export function startMatcher() {
  return startJudge(({ findings, labels }) => {
    const named = (reports, name) => Object.keys(reports).find((id) => reports[id].name === name) ?? null
    const answers = Object.entries(findings).map(([id, { name }]) => [
      id,
      {
        reason: 'scripted',
        sameAs: named(findings, name) === id ? null : named(findings, name),
        label: named(labels, name),
      },
    ])
    return { content: JSON.stringify(Object.fromEntries(answers)) }
  })
}
