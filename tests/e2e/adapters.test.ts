import { readFileSync } from 'node:fs'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { needSealing, SANDBOXES } from '../support/machine.js'
import { agents, configWith, createProject, evalFiles, temporaryFolder } from '../support/project.js'

const OLD_TOKEN = 'token-0123456789-0123456789-old'
const NEW_TOKEN = 'token-9876543210-9876543210-new'

const ADAPTER = `{
  family: 'acme',
  binary: 'acme',
  installHint: 'npm install --global acme',
  loginHint: 'Run "acme login".',
  credentials: ({ userHome }) => [
    { kind: 'file', path: userHome + '/.acme/login.json', linkAt: '.acme/login.json' },
    { kind: 'variable', name: 'OPENAI_API_KEY', passAs: 'ACME_KEY', shared: true },
  ],
  launch: ({ model }) => ({ arguments: [model], homeFiles: { '.acme/settings': 'ours' } }),
  createReader() {
    let spent = null
    return {
      read(line) {
        spent = line.spent
        return [{ type: 'message', text: line.said }]
      },
      finish: () => ({ outcome: { kind: 'completed' }, usage: { inputTokens: spent, cachedInputTokens: 0, cacheCreationInputTokens: 0, outputTokens: 1 } }),
    }
  },
}`

// It shows what it can see, then saves a new token by renaming a file over the old one.
const CLI = `#!/bin/sh
test "$1" = --version && echo 'acme 4.5.6' && exit
cat ~/.acme/* >&2; env >&2; cat ~/.acme/login.json > copied.txt
echo '{ "token": "${NEW_TOKEN}" }' | tee ~/draft >&2 && mv ~/draft ~/.acme/login.json
echo done > ANSWER.txt
echo "{ \\"said\\": \\"I am $1 with $ACME_KEY\\", \\"spent\\": 41 }"
`

function setUp(homeFiles) {
  const home = temporaryFolder({ '.local/bin/acme': CLI, '.acme/instructions.md': 'a personal marker', ...homeFiles })
  const project = createProject({
    ...evalFiles('one'),
    'vitest.config.ts': configWith(`qaBench({ adapters: [${ADAPTER}] })`),
  })
  return {
    home,
    project,
    env: { HOME: home, PATH: `${home}/.local/bin:${process.env.PATH}`, BENCHMARK_AGENTS: 'acme:big' },
  }
}

describe('an adapter from the Vitest config', () => {
  test.for(SANDBOXES)(
    'with the sandbox set to %s, gets only its login, whose tokens rotate and reach no stored file',
    async (sandbox, context) => {
      needSealing(sandbox, context)
      const { home, project, env } = setUp({ '.acme/login.json': { token: OLD_TOKEN } })
      const run = await project.runEvals({ ...env, BENCHMARK_SANDBOX: sandbox, OPENAI_API_KEY: 'key-of-the-judge' })

      expect(run.stdout, run.all).toContain(`acme:big 4.5.6 bills the login in ${home}/.acme/login.json`)
      const trial = project.trial('one', 'acme:big')
      expect(trial).toMatchObject({ score: 1, finalAnswer: 'I am big with ', tokenUsage: { totalTokens: 42 } })
      expect(project.json('run.json').reproducibility.agents['acme:big']).toMatchObject({
        version: '4.5.6',
        model: 'big',
        credential: 'file',
      })
      expect(project.caseFile(trial, 'stderr.log')).toMatch(/^\{\s+"token": "\[redacted\]"\s+\}ours/)
      expect(JSON.parse(project.caseFile(trial, 'trajectory.json')).schema_version).toBe('ATIF-v1.8')
      expect(readFileSync(`${home}/.acme/login.json`, 'utf8')).toContain(NEW_TOKEN)
      const leaks = await execa(
        'grep',
        ['-rE', `${OLD_TOKEN}|${NEW_TOKEN}|personal marker|OPENAI_API_KEY`, project.runDir],
        { reject: false },
      )
      expect([leaks.exitCode, leaks.stdout]).toEqual([1, ''])
    },
  )

  test('falls back to a key, and says how to mend a missing credential or program', async () => {
    const { project, env } = setUp({})
    expect((await project.runEvals(env)).stderr).toContain('it has no credential. Run "acme login".')
    expect((await project.runEvals({ ...env, PATH: process.env.PATH })).stderr).toContain(
      'Install it (npm install --global acme)',
    )
    expect((await project.runEvals({ ...env, OPENAI_API_KEY: 'the-only-key' })).stdout).toContain(
      'bills the key in OPENAI_API_KEY',
    )
    expect(project.trial('one', 'acme:big').finalAnswer).toBe('I am big with [redacted]')
  })
})

describe('process checks', () => {
  const body = `await agent.run()
    const answered = (await workspace.read('ANSWER.txt')) ? 1 : 0
    await grade(qa.check('answered', () => answered, { weight: 2 }), qa.ranTestsAfterLastEdit(), qa.askedNoQuestion())`
  const ran = (command) =>
    `echo '${JSON.stringify({ type: 'tool-call', id: '1', name: 'sh', kind: 'shell', input: {}, command })}'`
  const talkative = {
    careful: `echo x > ANSWER.txt; ${ran('npm test')}`,
    hasty: `echo x > ANSWER.txt; ${ran('ls')}`,
    idle: ran('npm test'),
  }
  const scores = (project) => Object.fromEntries(project.trials().map(({ agent, score }) => [agent, score]))

  test('earn from tool events, and nothing without real work', async () => {
    const project = createProject(evalFiles('one', { body }))
    await project.runEvals({ ...agents(talkative), BENCHMARK_AGENTS: 'careful,hasty,idle,reference,noop' })
    expect(scores(project)).toEqual({ careful: 1, hasty: 0.75, idle: 0, reference: 1, noop: 0 })
    expect(project.trial('one', 'hasty').failureTaxonomy).toContain('missing-verification')
  })

  test('are left out for all when one agent gives no events, and the report says so', async () => {
    const project = createProject(evalFiles('one', { body }))
    await project.runEvals(agents({ hasty: talkative.hasty, silent: `echo x > ANSWER.txt; echo I ran npm test` }))
    expect(scores(project)).toEqual({ hasty: 1, silent: 1 })
    expect(project.trial('one', 'silent').telemetry.didRunTests).toBeNull()
    expect(project.read('scores.md')).toContain(
      'Process checks were left out for hasty, silent, because no tool events came from silent.',
    )
  })
})

test('doctor tells an agent that works from one that exits with 0 and does nothing', async () => {
  const project = createProject()
  const sound = await project.qaBench(['doctor'], agents({ sound: 'sh < probe.sh; echo hello > hello.txt' }))
  expect(sound.exitCode, sound.all).toBe(0)
  expect(sound.stdout).toMatch(/ok +sound wrote a file and ran a command\nwarning +sound gave no token usage/)

  const broken = await project.qaBench(
    ['doctor'],
    agents({ toothless: 'echo hello > hello.txt; echo no shell >&2', absent: 'no-such-cli' }),
  )
  expect(broken.exitCode).toBe(1)
  expect(broken.stdout).toMatch(
    /problem +toothless: it could not run a command; it said: no shell\nproblem .*"no-such-cli" is not on the PATH/,
  )
})
