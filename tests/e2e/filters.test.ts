import { describe, expect, test } from 'vitest'
import { agents, configWith, createProject, evalFiles } from '../support/project.js'

const files = {
  ...evalFiles('cart', { fixture: { qaBench: { difficulty: 'low', suites: ['qa-smoke'] } } }),
  ...evalFiles('login', { fixture: { mode: 'fix', qaBench: { difficulty: 'high' } } }),
  ...evalFiles('search', { fixture: { qaBench: { difficulty: 'high' } } }),
}

describe('Vitest’s filters', () => {
  test('-t selects by agent, keeps case numbers, and checks only the agents that run', async () => {
    const project = createProject(files)
    const env = { BENCHMARK_AGENTS: 'reference,noop,absent', BENCHMARK_ABSENT_CMD: 'no-such-program' }
    expect((await project.runEvals(env, '-t', '/noop')).exitCode).toBe(0)
    expect(project.trials().map(({ caseId, agent }) => `${caseId} ${agent}`)).toEqual([
      'case-002 noop',
      'case-005 noop',
      'case-008 noop',
    ])
  })

  test('tags select by capability, difficulty and mode', async () => {
    const project = createProject(files)
    const run = await project.runEvals({}, '--tags-filter', 'difficulty:high && capability:test-authoring && !mode:fix')
    expect(run.exitCode, run.all).toBe(0)
    expect(project.titles()).toEqual(['search/reference/r1', 'search/noop/r1'])
  })

  test.each([
    ['-t', 'nothing-like-it'],
    ['--tags-filter', 'mode:plan'],
  ])('%s that leaves no trial fails the run', async (...filter) => {
    const run = await createProject(files).runEvals({}, ...filter)
    expect(run.exitCode).toBe(1)
    expect(run.stderr).toContain('No trials')
  })

  test('"vitest list" shows the titles and starts no run', async () => {
    const project = createProject(files)
    const { stdout } = await project.vitest(['list', 'evals'], { BENCHMARK_EVAL_IDS: 'suite:qa-smoke' })
    expect(stdout.match(/\S+\/r\d/g)).toEqual(['cart/reference/r1', 'cart/noop/r1'])
    expect(project.has('results')).toBe(false)
  })
})

describe('qa-bench', () => {
  test('list --json gives the catalogue', async () => {
    const { stdout } = await createProject(files).qaBench(['list', '--json'])
    expect(JSON.parse(stdout)).toHaveLength(3)
    expect(JSON.parse(stdout)[0]).toEqual({
      evalId: 'cart',
      mode: 'build',
      capability: 'test-authoring',
      difficulty: 'low',
      metricIds: ['relevance', 'coverage'],
      suites: ['qa-production', 'qa-low', 'qa-smoke'],
      gradedBy: 'rules',
    })
  })

  test('run takes flags over the shell, which beats .env, which beats options', async () => {
    const project = createProject({
      ...files,
      'vitest.config.ts': configWith(`qaBench({ maxIterationsHigh: 7, seeds: [5], promptProfile: 'qa' })`),
      '.env': 'BENCHMARK_SEEDS=6\r\nBENCHMARK_PROMPT_PROFILE=minimal\r\n',
    })
    const command = 'echo {model} {seed} {max_iterations}; cat'
    const run = await project.qaBench(
      ['run', '--executor', 'bot', '--executor-command', command, '--model', 'big', '--fixtures', 'login'],
      {
        BENCHMARK_EVAL_IDS: 'cart',
        BENCHMARK_BOT_MODEL: 'small',
        BENCHMARK_PROMPT_PROFILE: 'raw',
      },
    )
    expect(run.exitCode, run.all).toBe(0)
    expect(project.caseFile(project.trial('login', 'bot'), 'transcript.log')).toBe('big 6 7\nAnswer login.\n')
  })

  test('run --dry-run prints the plan and the commands without secrets, and starts nothing', async () => {
    const project = createProject(files)
    const env = { ...agents({ bot: 'not-installed --key sk-0123456789 {mode}' }), SOME_API_KEY: 'sk-0123456789' }
    const run = await project.qaBench(['run', '--dry-run'], env)
    expect(run.exitCode, run.all).toBe(0)
    expect(run.stdout).toMatch(/case-002 {2}login\/bot\/r1.*\n {2}\$ not-installed --key \[redacted\] 'fix'/)
    expect(project.has('results')).toBe(false)
  })
})
