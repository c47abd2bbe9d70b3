import { describe, expect, test } from 'vitest'
import { agents, createProject, evalFiles } from '../support/project.js'

describe('before any agent starts', () => {
  const malformed = {
    ...evalFiles('bad'),
    'fixtures/tasks/bad/fixture.json': { evalId: 'bad', name: 'Bad', mode: 'biuld' },
  }

  test.each([
    ['a malformed fixture', malformed, {}, /fixtures\/tasks\/bad\/fixture.json: "mode" is "biuld".*"task" is missing/],
    ['an unknown id', {}, { BENCHMARK_EVAL_IDS: 'goood' }, /BENCHMARK_EVAL_IDS names "goood".*Did you mean "good"/],
    ['a wrong value', {}, { BENCHMARK_PARALLELISM: 'many' }, /BENCHMARK_PARALLELISM is "many".*a whole number/],
    [
      'a missing binary',
      {},
      agents({ bot: 'cat {prompt_file} | no-such-cli' }),
      /"no-such-cli" is not on the PATH.*BENCHMARK_BOT_CMD/,
    ],
    ['an agent without a command', {}, { BENCHMARK_AGENTS: 'reference,my-bot' }, /Set BENCHMARK_MY_BOT_CMD/],
    [
      'a relative script',
      { 'bot.js': '' },
      agents({ bot: 'node bot.js' }),
      /bot.js is not in the workspace.*write \/.*\/bot.js/,
    ],
    [
      'a prompt too long for a command line',
      evalFiles('long', { fixture: { task: 'x'.repeat(200_000) } }),
      agents({ bot: 'echo {prompt}' }),
      /Use \{prompt_file\}/,
    ],
  ])('%s is named', async (_what, files, env, message) => {
    const project = createProject({ ...evalFiles('good'), ...files })
    const run = await project.runEvals(env)
    expect(run.exitCode).toBe(1)
    expect(run.stderr).toMatch(message)
    expect(run.all).not.toMatch(/^\s+at /m)
    expect(project.has('results')).toBe(false)
  })

  test('an unknown setting is a warning, and a malformed fixture that is not selected is no obstacle', async () => {
    const project = createProject({ ...evalFiles('good'), ...malformed })
    const run = await project.runEvals({ BENCHMARK_PARALELISM: '2' }, '-t', 'good')
    expect(run.exitCode, run.all).toBe(0)
    expect(run.all).toContain(
      'BENCHMARK_PARALELISM (from the shell) is not a setting. The nearest is BENCHMARK_PARALLELISM.',
    )
  })
})

test('broken evals are unscored and fail the run, and the others keep their results', async () => {
  const graded = (check) => `await agent.run(); await grade(${check})`
  const broken = {
    throws: [`await agent.run(); throw new Error('a slip')`, 'a slip'],
    'check-throws': [graded(`qa.check('c', () => JSON.parse('{'))`), 'JSON'],
    'out-of-range': [graded(`qa.check('c', () => 1.5)`), 'gave 1.5'],
    'runs-twice': ['await agent.run(); await agent.run()', 'only once'],
    'grades-twice': [`${graded(`qa.check('c', () => 1)`)}; await grade(qa.check('c', () => 1))`, 'only once'],
    'never-grades': ['await agent.run()', 'ended without'],
    'only-guards': [graded('qa.noSkippedTests()'), 'needs a check'],
    'does-not-parse': ['await agent.run(', 'the eval file failed'],
    'kills-its-worker': [`process.kill(process.pid, 'SIGKILL')`, 'worker died'],
  }
  const project = createProject(
    Object.assign(evalFiles('sound'), ...Object.entries(broken).map(([id, [body]]) => evalFiles(id, { body }))),
  )
  const run = await project.runEvals({ BENCHMARK_AGENTS: 'reference' })

  expect(run.exitCode).toBe(1)
  expect(project.trial('sound', 'reference')).toMatchObject({ result: 'pass', score: 1 })
  for (const [id, [, reason]] of Object.entries(broken)) {
    expect(project.trial(id, 'reference'), id).toMatchObject({
      result: 'unscored',
      score: null,
      reason: expect.stringContaining(reason),
    })
  }
  expect(project.json('summary.json').summary.byAgent.reference).toMatchObject({
    pass: 1,
    unscored: 9,
    qa: { n: 1, mean: 1 },
  })
  expect(run.stdout).toMatch(/a slip\n +at evals\/throws.eval.ts:4/)
})

test('what the machine lacks blocks an eval, and an app that will not start leaves it unscored', async () => {
  const project = createProject({
    ...evalFiles('needs-binary', { fixture: { qaBench: { requires: ['binary:no-such-tool'] } } }),
    ...evalFiles('needs-browser', { fixture: { qaBench: { requires: ['browser'] } } }),
    ...evalFiles('needs-package', {
      fixture: { qaBench: { gradedBy: 'execution' } },
      files: { 'project/package.json': { devDependencies: { 'not-installed': '1' } } },
    }),
    ...evalFiles('dead-app', { fixture: { qaBench: { app: 'dead' } } }),
    'fixtures/apps/dead/app.json': { start: ['node', 'server.js'] },
    'fixtures/apps/dead/source/server.js': `console.error('no database'); process.exit(1)`,
  })
  const run = await project.runEvals({ ...agents({ bot: 'echo done > ANSWER.txt' }), BENCHMARK_BROWSER_PATH: 'false' })

  expect(run.exitCode, run.all).toBe(0)
  expect(project.trials()).toMatchObject([
    { result: 'unscored', score: null, reason: 'the app did not start: no database' },
    { result: 'blocked', score: null, reason: '"no-such-tool" is not on the PATH' },
    { result: 'blocked', reason: expect.stringContaining('false does not start') },
    { result: 'blocked', reason: expect.stringContaining('npm install --save-dev not-installed') },
  ])
  expect(project.json('summary.json').summary.byAgent.bot).toMatchObject({
    blocked: 3,
    unscored: 1,
    qa: { n: 0, mean: null },
  })
})
