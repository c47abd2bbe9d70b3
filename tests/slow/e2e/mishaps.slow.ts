import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { needSandbox } from '../../support/machine.js'
import { agents, createProject, evalFiles, temporaryFolder } from '../../support/project.js'

const VITEST = 'node ../node_modules/vitest/vitest.mjs run evals'

function withSmallDisk(project, { at, mebibytes }, script, env) {
  return execa(
    'bwrap',
    ['--dev-bind', '/', '/', '--size', `${mebibytes * 2 ** 20}`, '--tmpfs', at, 'sh', '-c', script],
    {
      ...{ cwd: project.root, all: true, reject: false, extendEnv: false },
      env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
    },
  )
}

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
  const script = `head -c 7M /dev/zero > ${small}/ballast; ${VITEST}; echo "status $?"; wc -l < launches
rm ${small}/ballast; ${VITEST} >/dev/null; echo "status $?"; cp -r ${small} results`

  const { all } = await withSmallDisk(project, { at: small, mebibytes: 8 }, script, env)

  expect(all).toMatch(/The disk is full.*BENCHMARK_RUN_ID=run npx vitest run evals\s+status 1\s+[34]\s+status 0/s)
  expect(project.trials()).toMatchObject(Array(6).fill({ result: 'pass' }))
  expect(
    project
      .read('../../launches')
      .split('\n')
      .filter((seed) => seed === '1'),
  ).toHaveLength(1)
})

test('a disk that was full for a moment scores nobody, but an agent that fills it with its own files is scored', async (context) => {
  needSandbox(context)
  const [project, small] = [createProject(evalFiles('one')), temporaryFolder()]
  const run = (bot, id) =>
    withSmallDisk(project, { at: small, mebibytes: 300 }, VITEST, {
      ...agents({ bot }),
      ...{ TMPDIR: small, BENCHMARK_SANDBOX: 'none', BENCHMARK_RUN_ID: id },
    })

  const brief = await run(`cat /dev/zero > ${small}/other; sleep 1; rm ${small}/other`, 'brief')
  expect(brief.all).toContain('The disk is full')
  expect(project.json('../brief/run.json').runsByEval.one.bot).toMatchObject([{ result: 'unscored' }])

  await run('cat /dev/zero > hoard', 'run')
  expect(project.trials()).toMatchObject([{ score: 0, reason: 'the agent left more than 256 MiB of files' }])
})

test('a run stops when qa-bench alone is killed, and a filter on its resume drops no trial that had begun', async () => {
  const [project, notes] = [createProject({ ...evalFiles('one'), ...evalFiles('two') }), temporaryFolder()]
  const env = {
    ...agents({ bot: `echo done > ANSWER.txt; [ -f ${notes}/resumed ] || { touch ${notes}/$$; sleep 60; }` }),
    ...{ BENCHMARK_SANDBOX: 'none', BENCHMARK_PARALLELISM: '2', BENCHMARK_EVAL_LIMIT: '2' },
  }
  const running = project.qaBench(['run'], env)
  await expect.poll(() => readdirSync(notes), { timeout: 60_000 }).toHaveLength(2)

  process.kill(running.pid, 'SIGKILL')

  expect((await running).stderr).toContain('BENCHMARK_EVAL_LIMIT=2 BENCHMARK_RUN_ID=run npx qa-bench run')
  writeFileSync(`${notes}/resumed`, '')
  await project.runEvals(env, '-t', 'one')
  expect(project.trials().map(({ result }) => result)).toEqual(['pass', 'unscored'])

  rmSync(`${project.runDir}/cases/${project.trial('one', 'bot').caseId}/changes/ANSWER.txt`)
  expect((await project.qaBench(['score', 'run'])).stderr).toContain('ANSWER.txt is missing')
  expect(project.has('results/run/earlier')).toBe(false)
})
