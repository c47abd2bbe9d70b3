import { describe, expect, test } from 'vitest'
import { agents, configWith, createProject, evalFiles } from '../../support/project.js'

const OWN_SETTINGS = `globals: true, testTimeout: 1234, setupFiles: ['./setup.js']`
const EVAL_PROJECT = `{ plugins: [qaBench()], test: { name: 'evals' } }`

const hostFiles = {
  'setup.js': 'globalThis.isSetUp = true',
  'src/own.test.js': `test('keeps its settings', ({ task }) => {
    expect([task.timeout, globalThis.isSetUp]).toEqual([1234, true])
  })`,
  ...evalFiles('one', {
    body: `await agent.run(); await grade(qa.check('is-apart', () => (globalThis.isSetUp ? 0 : 1)))`,
    files: {
      'project/red.test.js': `throw new Error('a fixture ran as a test')`,
      'key/reference/new.test.js': `throw new Error('a result ran as a test')`,
    },
  }),
}

describe.each([
  ['at the root', configWith('qaBench()', `test: { ${OWN_SETTINGS} }`)],
  [
    'as a project',
    configWith('', `test: { projects: [{ test: { name: 'unit', ${OWN_SETTINGS} } }, ${EVAL_PROJECT}] }`),
  ],
  [
    'above projects that extend it',
    configWith('qaBench()', `test: { projects: [{ extends: true, test: { name: 'unit', ${OWN_SETTINGS} } }] }`),
  ],
])('with the plugin %s', (_where, config) => {
  test('evals run apart from the unit tests, which run as before and start no eval', async () => {
    const project = createProject({ ...hostFiles, 'vitest.config.ts': config })
    const evals = await project.vitest(['run', '--project=evals'])
    expect(evals.exitCode, evals.all).toBe(0)
    expect(project.trial('one', 'reference').score).toBe(1)
    expect(evals.stdout.match(/one\/reference\/r1/g)).toHaveLength(1)

    const env = {
      ...agents({ paid: 'true' }),
      BENCHMARK_RUN_ID: 'plain',
      BENCHMARK_PARALLELISM: 'wrong',
      NO_COLOR: '1',
    }
    const plain = await project.vitest(['run'], env)
    expect(plain.exitCode, plain.all).toBe(0)
    expect(plain.stdout).toMatch(/RUN.*Test Files +1 passed \(1\)\n +Tests +1 passed \(1\)/s)
    expect(project.has('results/plain')).toBe(false)
  })
})

test('a project that is run alone does not take fixtures for tests', async () => {
  const config = configWith('qaBench()', `test: { projects: [{ test: { name: 'unit', ${OWN_SETTINGS} } }] }`)
  const project = createProject({ ...hostFiles, 'vitest.config.ts': config })
  expect((await project.vitest(['run', '--project=unit'], { NO_COLOR: '1' })).stdout).toMatch(
    /Test Files +1 passed \(1\)/,
  )
  await project.runEvals()
  expect(project.trial('one', 'reference').score).toBe(1)
})

test('a plain "vitest run" of nothing but evals starts no paid agent', async () => {
  const project = createProject(evalFiles('one'))
  const run = await project.vitest(['run'], agents({ paid: 'true' }))
  expect(run.exitCode, run.all).toBe(0)
  expect(run.stdout).toContain('Left out paid')
  expect(project.titles()).toEqual(['one/reference/r1', 'one/noop/r1'])
})

test('another reporter keeps standard output, and the run is still stored', async () => {
  const project = createProject(evalFiles('one'))
  const run = await project.runEvals({}, '--reporter=json')
  expect(JSON.parse(run.stdout).testResults[0].assertionResults).toMatchObject([
    { title: 'one/reference/r1', meta: { qaBench: { result: 'pass', score: 1 } } },
    { title: 'one/noop/r1', meta: { qaBench: { result: 'fail', score: 0 } } },
  ])
  expect(project.trials()).toHaveLength(2)
})

test('evalTest.extend() adds fixtures, and a workspace can be prepared before the agent runs', async () => {
  const project = createProject({
    ...evalFiles('extended'),
    'evals/extended.eval.ts': `import { check, evalTest, z } from 'vitest-qa-bench'
      const seeded = evalTest.extend({
        token: async ({ workspace }, use) => {
          await workspace.write('in/token.json', '{ "token": 7 }')
          await use(7)
        },
      })
      seeded('extended', async ({ token, workspace, agent, grade }) => {
        const { changedFiles } = await agent.run()
        const schema = z.object({ token: z.number() })
        const read = await Promise.all(['out.json', 'README.md', 'absent.json'].map((file) => workspace.readJson(file, schema)))
        await grade(check('copied', () => ({ score: read[0]?.token === token ? 1 : 0, reason: JSON.stringify([changedFiles, read]) })))
      })`,
  })
  await project.runEvals(agents({ bot: 'cp in/token.json out.json' }))
  expect(project.trial('extended', 'bot').checks).toMatchObject([
    { score: 1, reason: '[["out.json"],[{"token":7},null,null]]' },
  ])
})
