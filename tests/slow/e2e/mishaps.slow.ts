import { existsSync, writeFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { needSandbox } from '../../support/machine.js'
import { agents, createProject, evalFiles, temporaryFolder } from '../../support/project.js'

test('a run in use is refused, and a trial that was slept through is unscored and then tried again alone', async () => {
  const [project, notes] = [createProject(evalFiles('one')), temporaryFolder()]
  const env = {
    ...agents({ bot: `echo done > ANSWER.txt; [ -f ${notes}/awake ] || { touch ${notes}/started; sleep 600; }` }),
    ...{ BENCHMARK_SANDBOX: 'none', BENCHMARK_TIMEOUT_SECONDS: '5' },
  }
  const running = project.qaBench(['run', '--seeds', '7'], env, { detached: true })
  await expect.poll(() => existsSync(`${notes}/started`), { timeout: 60_000 }).toBe(true)

  process.kill(-running.pid, 'SIGSTOP')
  const [second] = await Promise.all([project.qaBench(['run', '--seeds', '7'], env), delay(7000)])
  process.kill(-running.pid, 'SIGCONT')

  expect([second.exitCode, second.stderr]).toEqual([1, expect.stringMatching(/The run "run" is in use by process \d+/)])
  expect((await running).stdout).toContain('BENCHMARK_RUN_ID=run npx qa-bench run --seeds 7')
  expect(project.trials()).toMatchObject([{ result: 'unscored', timedOut: false, failureTaxonomy: ['slept'] }])
  writeFileSync(`${notes}/awake`, '')
  await project.qaBench(['run', '--seeds', '7'], env)
  expect(project.trials()).toMatchObject([{ result: 'pass' }])
})

test('a full disk stops the run with a message, and the run goes on when there is room', async (context) => {
  needSandbox(context)
  const [project, small] = [createProject(evalFiles('one')), temporaryFolder()]
  const env = {
    ...agents({ bot: 'echo done > ANSWER.txt; echo {seed} >> $LAUNCHES; head -c 400000 /dev/zero > data.bin' }),
    ...{ BENCHMARK_BOT_ENV: 'LAUNCHES', LAUNCHES: `${project.root}/launches`, BENCHMARK_SANDBOX: 'none' },
    ...{
      BENCHMARK_RESULTS_DIR: small,
      BENCHMARK_RUN_ID: 'run',
      BENCHMARK_REPETITIONS: '6',
      BENCHMARK_PARALLELISM: '1',
    },
  }
  const vitest = 'node ../node_modules/vitest/vitest.mjs run evals'
  const script = `head -c 7M /dev/zero > ${small}/ballast; ${vitest}; echo "status $?"; wc -l < launches
rm ${small}/ballast; ${vitest} >/dev/null; echo "status $?"; cp -r ${small} results`

  const { all } = await execa(
    'bwrap',
    ['--dev-bind', '/', '/', '--size', String(8 * 2 ** 20), '--tmpfs', small, 'sh', '-c', script],
    {
      ...{ cwd: project.root, all: true, reject: false, extendEnv: false },
      env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
    },
  )

  expect(all).toMatch(/The disk is full.*BENCHMARK_RUN_ID=run npx vitest run evals\s+status 1\s+[34]\s+status 0/s)
  expect(project.trials()).toMatchObject(Array(6).fill({ result: 'pass' }))
  expect(
    project
      .read('../../launches')
      .split('\n')
      .filter((seed) => seed === '1'),
  ).toHaveLength(1)
})
