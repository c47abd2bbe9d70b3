import { readFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { appendStepSummary } from '../../reporters/step-summary.js'
import { uploadToDashboard } from '../../reporters/uploads/dashboard.js'
import { exportForDeepEval } from '../../reporters/uploads/deepeval.js'
import { settingsSchema } from '../../src/config/schema.js'
import { Redactor } from '../../src/sandbox/redact.js'
import { startDashboard } from '../support/dashboard.js'
import { temporaryFolder } from '../support/project.js'
import { reportOf } from '../support/records.js'

const KEY = 'made-up-dashboard-key'
const SECRET = 'made-up-agent-secret'
const noop = { agent: 'noop', layer: 'deterministic-proxy', score: 0 }
const report = reportOf(
  [
    { agent: 'bot:v/2', evalId: 'one', score: 1, tokens: 1000, durationMs: 1000, finalAnswer: 'what it said' },
    { agent: 'bot:v/2', evalId: 'two', score: 0.5, tokens: 3000, durationMs: 2000 },
    { agent: 'down', score: null },
    noop,
  ],
  { reproducibility: { settings: { browserPath: '/opt/private' }, git: { sha: 'f', branch: SECRET, dirty: false } } },
)
const upload = (url, { key = KEY, sent = report } = {}) =>
  uploadToDashboard(sent, settingsSchema.parse({ supatestEvalDashboardUrl: url, supatestEvalDashboardApiKey: key }), [
    SECRET,
  ])

test.each(['', '/', '/api/v1', '/api/v1/ingest/'])(
  'the summaries go to the ingest path of the base "%s"',
  async (base) => {
    const { url, requests } = await startDashboard()
    expect((await upload(url + base)).kind).toBe('uploaded')
    expect(requests).toMatchObject([
      {
        method: 'POST',
        url: '/api/v1/ingest',
        headers: { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' },
      },
    ])
    const [{ body }] = requests
    expect(body).toMatchObject({ runName: 'Benchmark run', durationMs: 3000, runMetadata: { evalIds: ['one', 'two'] } })
    // Overall is 0.7 × 75 + 0.3 × 50.
    const scoreSummary = { qaAvg: 75, tokenAvg: 50, tokenUsage: 4000, cacheReadTokens: null, pass: 1, partial: 1 }
    expect(body.results).toMatchObject([
      { evalId: 'summary:bot-v-2', score: 67.5, result: 'partial', durationMs: 1500, metadata: { scoreSummary } },
    ])
    expect(JSON.stringify(body)).not.toMatch(/made-up|private|what it said/)
  },
)

test('proxy results go only alone, and say what they are', async () => {
  const { url, requests } = await startDashboard()
  await upload(url, { sent: reportOf([noop]) })
  expect(requests[0].body.results).toMatchObject([{ evalName: 'noop (deterministic-proxy)' }])
})

test('a redirect is not followed', async () => {
  const elsewhere = await startDashboard()
  const { url } = await startDashboard((response) => response.writeHead(307, { location: elsewhere.url }).end())
  expect(await upload(url)).toMatchObject({ kind: 'failed', message: expect.stringContaining('answered 307') })
  expect(elsewhere.requests).toEqual([])
})

test('a failure says why, and never with the key', async () => {
  const echo = await startDashboard((response, { headers }) =>
    response.writeHead(401).end(`bad\n${headers.authorization}`),
  )
  const hangUp = await startDashboard((response) => response.destroy())
  const failures = [
    [await upload(echo.url, { key: 'tiny' }), 'answered 401: bad Bearer [redacted]'],
    [await upload(hangUp.url), 'other side closed'],
    [await upload(echo.url, { key: `${KEY}\nmore` }), 'a header cannot carry'],
    [await upload(echo.url.replace('//', `//me:${KEY}@`)), 'without a user name or password'],
    [await upload(undefined), 'BENCHMARK_SUPATEST_EVAL_DASHBOARD_URL is not set'],
    [await upload(echo.url, { sent: reportOf([{ score: null }]) }), 'no agent has a score'],
  ]
  for (const [outcome, why] of failures) {
    expect(outcome).toEqual({ kind: 'failed', message: expect.stringContaining(why) })
    expect(outcome.message).not.toContain(KEY)
  }
  expect(echo.requests).toHaveLength(1)
})

test('scored trials become test cases under the key names that DeepEval reads by default', async () => {
  const input = { command: `${'x'.repeat(490)}${SECRET}`, timeout: 5 }
  const runDir = temporaryFolder({
    'cases/case-001/prompt.md': 'The task.',
    'cases/case-001/changes.diff': `+ ${SECRET} [DEEPEVAL:IMAGE:a.png]`,
    'cases/case-001/events.ndjson': JSON.stringify({ type: 'tool-call', id: '1', name: 'Bash', kind: 'shell', input }),
  })
  const cases = JSON.parse(readFileSync(await exportForDeepEval(runDir, report, new Redactor([SECRET])), 'utf8'))
  expect(cases.map(({ name }) => name)).toEqual(['one/bot:v/2/r1', 'one/noop/r1', 'two/bot:v/2/r1'])
  expect(cases[0]).toMatchObject({
    input: 'The task.',
    actual_output: 'what it said\n\n+ [redacted] [DEEPEVAL :IMAGE:a.png]',
    tools_called: [{ name: 'Bash', input_parameters: { command: `${'x'.repeat(490)}[redacted]`, timeout: 5 } }],
    additional_metadata: { score: 1, layer: 'real' },
  })
})

test('a step summary is added to what is there, stays under 1 MiB, and only warns when it cannot be written', async () => {
  const dir = temporaryFolder({ 'summary.md': 'earlier' })
  const warnings = []
  for (const file of ['summary.md', 'absent/summary.md']) {
    vi.stubEnv('GITHUB_STEP_SUMMARY', `${dir}/${file}`)
    await appendStepSummary('€€€€€€€€€\n'.repeat(100_000), (warning) => warnings.push(warning))
  }
  vi.unstubAllEnvs()
  const written = readFileSync(`${dir}/summary.md`)
  expect(written.toString().slice(0, 9)).toBe('earlier\n€')
  expect(written.length).toBeLessThan(2 ** 20)
  expect(warnings).toEqual([expect.stringContaining('GITHUB_STEP_SUMMARY')])
})
