import { existsSync, readdirSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { baselineOf } from '../../../src/scoring/baseline.js'
import { startDashboard } from '../../support/dashboard.js'
import { agents, checkout, configWith, createProject, evalFiles } from '../../support/project.js'
import { reportOf } from '../../support/records.js'

const KEY = 'made-up-dashboard-key'
const evals = { ...evalFiles('one'), ...evalFiles('two') }
const uploadTo = (url) => ({
  BENCHMARK_SUPATEST_EVAL_DASHBOARD_UPLOAD: '1',
  BENCHMARK_SUPATEST_EVAL_DASHBOARD_URL: url,
  BENCHMARK_SUPATEST_EVAL_DASHBOARD_API_KEY: KEY,
})

test('a run is promoted, a worse one fails the gate and a strict upload, and the two are merged', async () => {
  const project = createProject({ ...evals, 'vitest.config.ts': configWith("qaBench({ resultsDir: 'out' })") })
  const read = (file) => project.read(`${project.root}/${file}`)
  const hadFiles = []
  const dashboard = await startDashboard((response) => {
    hadFiles.push(project.has(`out/${dashboard.requests.at(-1).body.runMetadata.benchmarkRunId}/scores.csv`))
    response.writeHead(500).end(`no entry for ${KEY}`)
  })

  const good = await project.runEvals({
    ...{ ...agents({ bot: 'echo done > ANSWER.txt' }), ...uploadTo(dashboard.url) },
    ...{ BENCHMARK_RUN_ID: 'good', BENCHMARK_MIN_SCORE: '0.9', BENCHMARK_DEEPEVAL_EXPORT: '1' },
  })
  expect(good.all).toContain('Gate passed: bot scored 100')
  expect(good.all).toContain('Warning: The upload to the Supatest dashboard failed')
  expect(good.exitCode).toBe(0)
  expect(JSON.parse(read('out/good/deepeval.json'))).toMatchObject([
    { input: expect.stringContaining('Answer one.'), actual_output: expect.stringContaining('+done') },
    { name: 'two/bot/r1' },
  ])

  expect((await project.qaBench(['baseline', 'good', 'ci/baseline.json'])).all).toContain('bot on 2 evals')
  const published = z.fromJSONSchema(project.json(`${checkout}/dist/schemas/baseline.schema.json`))
  expect(published.safeParse(JSON.parse(read('ci/baseline.json'))).error).toBeUndefined()
  expect(read('ci/baseline.json')).not.toMatch(/\/|ANSWER/)

  const bad = await project.qaBench(
    ['run', '--baseline', 'ci/baseline.json', '--fail-on-regression', '--regression-threshold', '0.2'],
    {
      ...{ ...agents({ bot: 'true' }), ...uploadTo(dashboard.url), BENCHMARK_SUPATEST_EVAL_DASHBOARD_STRICT: '1' },
      ...{ BENCHMARK_RUN_ID: 'bad', GITHUB_STEP_SUMMARY: `${project.root}/step.md` },
    },
  )
  expect(bad.all).toContain('qa-bench: 1 gate failed: regression/bot/qa')
  expect(bad.all).toContain('qa-bench: The upload to the Supatest dashboard failed')
  expect(bad.exitCode).toBe(1)
  expect(read('step.md')).toMatch(/failed: bot: QA went from 100 to 0.*threshold of 20 points/)
  expect(hadFiles).toEqual([true, true])
  const stored = readdirSync(`${project.root}/out/bad`).filter((name) => name !== 'cases')
  expect(stored).not.toContain('deepeval.json')
  expect([good.all, bad.all, ...stored.map((name) => read(`out/bad/${name}`))].join()).not.toContain(KEY)

  const merged = await project.qaBench(
    ['merge', 'good', 'out/good/run.json', 'out/bad/scores.csv', '--json', '--out', 'both'],
    {
      BENCHMARK_MIN_SCORE: '0.5',
    },
  )
  expect(JSON.parse(merged.stdout).comparisons).toMatchObject([{ a: 'bot [good]', b: 'bot [bad]', meanDifference: 1 }])
  expect(read('both/comparison.md')).toContain('Counted once: 2 trials')
  expect(merged.stderr).toContain('1 gate failed: min-score/bot [bad]')
  expect(merged.exitCode).toBe(1)
  expect(project.has('both/report.html')).toBe(false)

  await project.qaBench(['merge', 'bad', 'good', '--out', 'both'])
  const [, packed] = read('both/report.html').match(/id="pack-0">(.*?)</)
  const { trials } = JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString())
  expect(trials.slice(0, 2)).toMatchObject([
    { record: { agent: 'bot [bad]' }, folder: 'bad/cases/case-001' },
    { record: { caseId: 'case-003' }, folder: 'good/cases/case-001', diff: expect.stringContaining('+done') },
  ])
})

test('a baseline that cannot be read stops the run before an agent starts', async () => {
  const project = createProject(evals)
  const { all, exitCode } = await project.runEvals({ ...agents({ bot: 'true' }), BENCHMARK_BASELINE: 'gone.json' })
  expect(all).toContain('BENCHMARK_BASELINE needs a baseline, but gone.json is missing')
  expect([exitCode, existsSync(project.runDir)]).toEqual([1, false])
})

test('a run that did not ask for evals is neither gated nor sent, and being a proxy run is never promoted', async () => {
  const project = createProject({ ...evalFiles('one'), 'baseline.json': baselineOf(reportOf([{}])) })
  const dashboard = await startDashboard()
  const gates = { BENCHMARK_BASELINE: 'baseline.json', BENCHMARK_FAIL_ON_REGRESSION: '1' }
  const { all, exitCode } = await project.vitest(['run'], { ...gates, ...uploadTo(dashboard.url) })
  expect(all).toContain('Gate: Not applied, because the command did not ask for evals')
  expect([exitCode, dashboard.requests]).toEqual([0, []])

  const refused = await project.qaBench(['baseline', 'run', 'new.json'])
  expect(refused.stderr).toContain('cannot become a baseline: it has only deterministic-proxy results')
  expect([refused.exitCode, project.has('new.json')]).toEqual([1, false])
})
