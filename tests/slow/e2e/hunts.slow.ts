import { existsSync, readdirSync } from 'node:fs'
import path from 'node:path'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { findProgram } from '../../../src/sandbox/installs.js'
import { needBrowser, needSandbox } from '../../support/machine.js'
import { agents, createProject, temporaryFolder } from '../../support/project.js'
import { PUBLIC_HUNT_DATA } from '../../support/public-data.js'
import { startMatcher } from '../../support/scripted-judge.js'
import { BUGS, HUNT_ID, reportOf, scriptThatExpects, tinyAreas, tinyHunt } from '../../support/tiny-hunt.js'

const [PRICE, STOCK] = Object.values(BUGS)

/** The command of an agent that files these findings, and then does something else. */
function filing(findings, then = '') {
  const files = Object.entries(findings).map(([id, finding]) => [`findings/${id}.json`, finding])
  const script = `#!/bin/sh\ncp -r "$(dirname "$0")/findings" .\n${then}\n`
  return path.join(temporaryFolder({ ...Object.fromEntries(files), 'agent.sh': script }), 'agent.sh')
}

const scripted = (...checks) => ({ ...reportOf('It is wrong'), reproduction: scriptThatExpects(...checks) })
const verdictsIn = ({ hunt }) => Object.fromEntries(hunt.reports.map(({ id, verdict }) => [id, verdict]))

test('findings are graded by replay, the time limit is a normal ending, and the crawler finds what is plain', async (context) => {
  needBrowser(context)
  const project = createProject(tinyHunt())
  const findings = {
    'a-everything': scripted(PRICE, STOCK),
    'b-price-again': scripted({ ...PRICE, page: `http://localhost:1${PRICE.page}` }),
    'c-works-already': scripted({ page: '/', right: 'Welcome' }),
    'd-never-works': scripted({ page: '/', right: 'Goodbye' }),
    'e-words-alone': reportOf('stock-undefined'),
    'f-not-as-seen': {
      ...reportOf('Something differs'),
      reproduction: scriptThatExpects({ page: STOCK.page, right: 'In stock: undefined' }).replace(
        'toContain',
        'not.toBe',
      ),
    },
  }
  const run = await project.runEvals({
    ...agents({ bot: filing(findings, 'sleep 600') }),
    ...{ BENCHMARK_AGENTS: 'bot,crawler,noop', BENCHMARK_EVAL_IDS: 'suite:bug-hunt', BENCHMARK_TIME_LIMIT: '20s' },
  })

  expect(run.exitCode, run.all).toBe(0)
  const bot = project.trial(HUNT_ID, 'bot')
  expect(verdictsIn(bot)).toEqual({
    ...{ 'a-everything': 'correct', 'b-price-again': 'duplicate', 'c-works-already': 'incorrect' },
    ...{ 'd-never-works': 'incorrect', 'e-words-alone': 'unmatched', 'f-not-as-seen': 'incorrect' },
  })
  expect(bot).toMatchObject({ timedOut: false, score: 0, hunt: { reachedLimit: true, severityScore: -1, recall: 0.5 } })
  expect(project.caseFile(bot, 'prompt.md')).toContain('You have 20 seconds.')
  expect(project.trial(HUNT_ID, 'crawler').hunt.reports).toMatchObject([{ bug: { id: 'stock-undefined' } }])
  expect(project.trial(HUNT_ID, 'noop')).toMatchObject({ score: 0, hunt: { findings: 0, precision: null } })
  expect(project.json('summary.json').hunts.totals).toContainEqual(
    expect.objectContaining({ agent: 'bot', effort: '20 s', correct: 1, precision: 1 / 4 }),
  )
  expect(project.read('scores.md')).toContain('findings without a reproduction are Unmatched')
})

test('a harness that is killed has kept the findings, and its run goes on with the same bugs', async (context) => {
  needBrowser(context)
  const project = createProject(tinyHunt())
  const command = filing({ price: reportOf('Found before the kill') }, 'sleep 4')
  const env = { ...agents({ bot: command }), BENCHMARK_EVAL_IDS: 'kiosk', TMPDIR: temporaryFolder() }
  const running = project.vitest(['run', 'evals'], env, { detached: true })
  const copy = 'cases/case-001/findings.json'
  await expect.poll(() => existsSync(`${project.runDir}/${copy}`), { timeout: 60_000 }).toBe(true)
  process.kill(-running.pid, 'SIGKILL')
  await running

  expect(project.json(copy).bugs).toMatchObject([{ bug: { name: 'Found before the kill' }, atMs: expect.any(Number) }])
  const { huntSeed } = project.json('manifest.json').reproducibility.settings
  const resumed = await project.runEvals(env)
  expect(project.trial(HUNT_ID, 'bot').hunt.seed, resumed.all).toBe(huntSeed)
  const kept = readdirSync(`${project.runDir}/cases/case-001`).filter((name) => name.startsWith('findings.'))
  expect(kept).toHaveLength(2)
})

test('a judge matches findings to labels, and a promoted finding counts when the run is scored again without the app', async (context) => {
  needBrowser(context)
  const [project, judge] = [createProject(tinyAreas()), await startMatcher()]
  const names = ['The price is added', 'The price is added', 'No currency', 'The stock is undefined', 'Something new']
  const command = filing({ ...names.map(reportOf) })
  project.write({ 'fixtures/apps/kiosk/app.json': { start: ['node', 'server.mjs'], programs: ['kiosk-database'] } })
  const PATH = `${process.env.PATH}:${temporaryFolder({ 'kiosk-database': '#!/bin/sh\n' })}`
  const run = await project.runEvals({ ...agents({ bot: command }), ...judge.env, PATH, BENCHMARK_EVAL_IDS: 'till' })

  expect(run.exitCode, run.all).toBe(0)
  const verdicts = () => Object.values(verdictsIn(project.trials()[0]))
  expect(verdicts()).toEqual(['correct', 'duplicate', 'incorrect', 'outside', 'unmatched'])
  expect(project.trials()).toMatchObject([{ score: 1 / 8, hunt: { findings: 4, precision: 0.5, recall: 0.5 } }])
  expect(judge.raw.join()).not.toMatch(/It is meant so|severity/)

  const { findings } = project.json('review.json')
  expect(findings).toMatchObject([{ name: 'Something new', decision: null }])
  project.write({ 'results/run/review.json': { findings: [{ ...findings[0], decision: 'Bug', severity: '5' }] } })
  expect((await project.qaBench(['promote', 'run'])).all).toContain('Added 1 label')
  const scored = await project.qaBench(['score', 'run'], judge.env)
  expect(verdicts(), scored.all).toEqual(['correct', 'duplicate', 'incorrect', 'outside', 'correct'])
  expect(project.trials()).toMatchObject([{ score: 6 / 13 }])
})

test('each hunt on real Gitea gets its own seeded copy, and is graded against the public labels', async (context) => {
  context.skip(!existsSync(PUBLIC_HUNT_DATA), 'the labels of momentic-ai/qa-bench are not on this machine')
  context.skip(!findProgram('gitea', process.env.PATH.split(':')), 'gitea is not on the PATH')
  needSandbox(context)
  needBrowser(context)
  const labelsIn = (file) => fs.readJsonSync(`${PUBLIC_HUNT_DATA}/gitea/areas/notifications/${file}.json`).bugs
  const [[bug], [rejected]] = [labelsIn('ground-truth'), labelsIn('known-invalid')]
  const { username, password } = fs.readJsonSync(`${PUBLIC_HUNT_DATA}/gitea/fixture.json`)
  const ask = `curl -sf -u ${username}:${password} "$BASE_URL/api/v1/notifications`
  // An entry point of another public area.
  const compare = `curl -sfo /dev/null "$BASE_URL/${username}/harbor-handbook/compare/main...docs/release-owners" || echo lost`
  const command = filing({ bug, rejected }, `${ask}/new"; ${ask}" -X PUT >/dev/null; ${ask}/new"; ${compare}`)
  const project = createProject({
    'evals/gitea.eval.ts': `import { evalsFrom } from 'vitest-qa-bench'\nevalsFrom(${JSON.stringify(PUBLIC_HUNT_DATA)})\n`,
  })
  const run = await project.runEvals({
    ...{ ...agents({ bot: command }), ...(await startMatcher()).env },
    ...{ BENCHMARK_EVAL_IDS: 'gitea', BENCHMARK_REPETITIONS: '2', BENCHMARK_PARALLELISM: '1' },
  })

  expect(project.trials(), run.all).toMatchObject(
    Array(2).fill({ hunt: { correct: 1, incorrect: 1, recall: 1 / 16, severityScore: bug.severity - 1 } }),
  )
  for (const trial of project.trials()) expect(project.caseFile(trial, 'transcript.log')).toBe('{"new":3}\n{"new":0}\n')
})
