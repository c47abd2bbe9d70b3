// Momentic's qa client 0.34.0, written from Momentic's guide to it and from the calls in momentic-ai/qa-bench.
import { temporaryFolder } from '../support/project.js'
import { startApi } from './server.js'

export const MO_KEY = 'made-up-momentic-0123456789'

const clientOf = (url, version) => `#!${process.execPath}
const fs = require('node:fs')
const args = process.argv.slice(2)
if (args[0] === '--version') return console.log('${version}')
const headers = { 'content-type': 'application/json', authorization: process.env.MOMENTIC_API_KEY }
require('node:http').request('${url}/' + args[0], { method: 'POST', headers }, async (response) => {
  const reply = JSON.parse(Buffer.concat(await response.toArray()))
  if (response.statusCode !== 200) {
    console.error('Request failed with ' + response.statusCode + ': ' + reply.error)
    process.exit(1)
  }
  if (args[0] !== 'report') return console.log(JSON.stringify(reply))
  for (const [name, content] of Object.entries(reply)) fs.writeFileSync(args.at(-1) + '/' + name, JSON.stringify(content))
}).end(JSON.stringify(args.slice(1)))
`

/** `work(session)` is called at each poll of a running session, and changes it as Mo would. */
export async function startMo(work = (_session) => {}, { version = '0.34.0' } = {}) {
  const sessions = []
  const api = await startApi({
    errorOf: (_, error) => ({ error }),
    isAllowed: ({ authorization }) => authorization === MO_KEY,
    routes: {
      'POST /start': ({ body: [prompt, ...flags] }) => {
        sessions.push({ prompt, flags, status: 'running', subagents: 0, bugs: [], messages: [] })
        return [200, { sessionId: `${sessions.length - 1}` }]
      },
      'POST /status': async ({ body: [id] }) => {
        await work(sessions[id])
        const { status, completed, subagents: running, bugs } = sessions[id]
        const latestTurn = { completedAt: status === 'running' ? null : '2026-01-01T00:00:00Z' }
        return [
          200,
          { status, completed, latestTurn, progress: { agents: { running } }, counts: { bugs: bugs.length } },
        ]
      },
      'POST /read': ({ body: [id] }) => [200, { pendingInput: sessions[id].question }],
      'POST /send': ({ body: [, id, , , message] }) => [200, sessions[id].messages.push(message) && {}],
      'POST /stop': ({ body: [id, flag] }) => [200, Object.assign(sessions[id], { isStopped: flag === '--subagents' })],
      'POST /report': ({ body: [id] }) => {
        const bugs = sessions[id].bugs.map((bug) => ({ kind: 'bug', recording: 'https://signed.invalid/1', ...bug }))
        return [200, { 'report.json': { findings: { bugs: 'bugs.json' } }, 'bugs.json': bugs }]
      },
      'POST /cost': () => {
        const spend = [1.25, 0.5].map((amount) => ({ currency: 'mo_spend', amount }))
        return [200, { totals: [...spend, { currency: 'credits', amount: 900 }] }]
      },
    },
  })
  const binary = `${temporaryFolder({ qa: clientOf(api.url, version) })}/qa`
  const env = { MOMENTIC_API_KEY: MO_KEY, BENCHMARK_MO_BINARY: binary }
  return { ...api, env, sessions, live: () => sessions.filter(({ isStopped }) => !isStopped) }
}
