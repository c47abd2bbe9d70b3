import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { agents, createProject, evalFiles, temporaryFolder } from '../../support/project.js'

const print = (line) => `echo '${JSON.stringify(line)}'`
const USAGE = print({ type: 'result', usage: { input_tokens: 900, output_tokens: 100 } })
const outage = (cause) => print({ type: 'outage', cause, message: 'the provider said no' })
const SOLVE = 'echo done > ANSWER.txt'

const QUICK = { BENCHMARK_RETRY_DELAY_SECONDS: '0.01', BENCHMARK_PARALLELISM: '1' }
const PRICED = { BENCHMARK_TOKEN_PRICE_BOT_TOTAL_PER_1M: '1000' }
const results = (project) => project.trials().map(({ result, failedAttempts }) => `${result}:${failedAttempts.length}`)

test('an outage is retried in a fresh workspace, and the failed attempt keeps its log and its cost', async () => {
  const seen = `${temporaryFolder()}/seen`
  const command = `${USAGE}; if test -e ${seen}; then ${SOLVE}; else touch ${seen} litter; ${outage('overload')}; exit 1; fi`
  const project = createProject(evalFiles('one'))
  const run = await project.runEvals({ ...agents({ bot: command }), ...QUICK, ...PRICED, BENCHMARK_SANDBOX: 'none' })

  const trial = project.trial('one', 'bot')
  expect(trial, run.all).toMatchObject({
    score: 1,
    changedFiles: ['ANSWER.txt'],
    tokenUsage: { totalTokens: 1000, estimatedCostUsd: 1 },
    failedAttempts: [{ cause: 'overload', tokenUsage: { estimatedCostUsd: 1 } }],
  })
  expect(project.caseFile(trial, 'attempts/1/transcript.log')).toContain('the provider said no')
  expect(project.json('summary.json').summary.byAgent.bot.spend).toMatchObject({ totalTokens: 2000, costUsd: 2 })
})

test('a lasting outage is unscored, also when it ends in a timeout, and an agent’s own failure is graded', async () => {
  const project = createProject(evalFiles('one'))
  const run = await project.runEvals({
    ...agents({
      limited: `${SOLVE}; ${outage('rate-limit')}; exit 1`,
      waiting: `${outage('network')}; sleep 60`,
      failing: `echo 'Error: 429 rate limit exceeded'; exit 1`,
    }),
    BENCHMARK_RETRY_DELAY_SECONDS: '0.01',
    BENCHMARK_PROVIDER_RETRIES: '1',
    BENCHMARK_TIMEOUT_SECONDS: '2',
  })
  expect(run.exitCode).toBe(0)
  expect(results(project)).toEqual(['unscored:2', 'unscored:2', 'fail:0'])
  expect(project.trials().map(({ failureTaxonomy }) => failureTaxonomy)).toEqual([
    ['rate-limit'],
    ['provider-outage'],
    ['agent-error', 'grader-fail', 'missing-artifact', 'missing-token-usage'],
  ])
})

test('refused credentials or a spent quota stop that agent with one message, and the run can be resumed', async () => {
  const project = createProject(evalFiles('one'))
  const env = {
    ...agents({
      keyed: `if test -n "$BOT_KEY"; then ${SOLVE}; else ${outage('auth')}; fi`,
      broke: outage('quota'),
      sound: SOLVE,
    }),
    ...QUICK,
    BENCHMARK_REPETITIONS: '3',
    BENCHMARK_KEYED_ENV: 'BOT_KEY',
  }
  const run = await project.runEvals(env)
  const launches = (agent) =>
    project
      .trials()
      .filter((trial) => trial.agent === agent)
      .flatMap(({ failedAttempts }) => failedAttempts).length

  expect([launches('keyed'), launches('broke')]).toEqual([3, 1])
  expect(project.json('summary.json').summary.byAgent).toMatchObject({
    keyed: { unscored: 3 },
    broke: { unscored: 3 },
    sound: { pass: 3 },
  })
  expect(project.trial('one', 'keyed').failureTaxonomy).toEqual(['env-auth'])
  expect(run.stdout.match(/^Warning: \w+ was stopped/gm).sort()).toEqual([
    'Warning: broke was stopped',
    'Warning: keyed was stopped',
  ])
  expect(run.stdout).toContain('BENCHMARK_RUN_ID=run npx vitest run evals')

  await project.runEvals({ ...env, BOT_KEY: 'a-good-key' })
  expect(project.json('summary.json').summary.byAgent.keyed).toMatchObject({ pass: 3, unscored: 0 })
  expect(launches('keyed')).toBe(3)
})

test.each([
  ['BENCHMARK_MAX_COST_USD', '1.5', '2.5'],
  ['BENCHMARK_MAX_TOKENS', '2000', '3000'],
])('%s starts no trial once it is reached, and counts what a resumed run had spent', async (cap, low, higher) => {
  const project = createProject(evalFiles('one'))
  const env = { ...agents({ bot: `${USAGE}; ${SOLVE}` }), ...QUICK, ...PRICED, BENCHMARK_REPETITIONS: '5' }
  const tally = () => project.json('summary.json').summary.byAgent.bot

  expect((await project.runEvals({ ...env, [cap]: low })).stdout).toContain(`the run has reached ${cap}=${low}`)
  expect(tally()).toMatchObject({ pass: 2, unscored: 3 })
  await project.runEvals({ ...env, [cap]: higher })
  expect(tally()).toMatchObject({ pass: 3, unscored: 2 })
})

test('a cap is refused for an agent whose cost cannot be known, and stops one that turns out to hide it', async () => {
  const project = createProject(evalFiles('one'))
  const env = { ...agents({ bot: SOLVE }), ...QUICK, BENCHMARK_MAX_COST_USD: '5', BENCHMARK_REPETITIONS: '2' }
  const refused = await project.runEvals(env)
  expect([refused.exitCode, readdirSync(project.root).includes('results')]).toEqual([1, false])
  expect(refused.stderr).toContain('BENCHMARK_TOKEN_PRICE_BOT_INPUT_PER_1M')

  expect((await project.runEvals({ ...env, ...PRICED })).stdout).toContain('BENCHMARK_MAX_COST_USD cannot be held')
  expect(results(project).sort()).toEqual(['pass:0', 'unscored:0'])
})
