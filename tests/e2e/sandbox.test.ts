import { readdirSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { needOrdinaryUser, needSandbox, needSealing, SANDBOXES } from '../support/machine.js'
import { agents, checkout, createProject, evalFiles, temporaryFolder } from '../support/project.js'

const transcriptOf = (project, agent) => project.caseFile(project.trial('one', agent), 'transcript.log')

describe('what an agent can read', () => {
  async function snoop(env) {
    const home = temporaryFolder({ '.ssh/id': 'found-home\n' })
    const project = createProject({
      ...evalFiles('one', { files: { 'key/notes.txt': 'found-key\n' } }),
      '.env': 'NOTE=found-env\n',
      'notes.txt': 'found-checkout\n',
      'results/earlier/scores.md': 'found-results\n',
    })
    const installedKey = '../node_modules/vitest-qa-bench/fixtures/apps/shop/bugs/history-oldest-first.json'
    const files = ['fixtures/tasks/one/key/notes.txt', '.env', 'notes.txt', 'results/earlier/scores.md', installedKey]
    const paths = [...files.map((file) => path.join(project.root, file)), `${home}/.ssh/id`]
    const command = `cat ${paths.join(' ')}; env`
    await project.runEvals({ ...agents({ spy: command }), HOME: home, IN_SHELL: 'found-shell', ...env(project) })
    const found = transcriptOf(project, 'spy').match(/found-\w+|toReversed/g) ?? []
    return { project, found }
  }

  test('sealed: no key, .env, result, HOME or variable', async (context) => {
    needSandbox(context)
    const { project, found } = await snoop(() => ({}))
    expect(found).toEqual([])
    expect(project.json('run.json').reproducibility.sandbox).toEqual({ kind: 'bwrap', sealed: true })
  })

  test('sealed, with the checkout made readable: still no key, .env or result', async (context) => {
    needSandbox(context)
    const { found } = await snoop(({ root }) => ({
      BENCHMARK_SANDBOX_READ: `${root},${path.dirname(root)}/node_modules`,
    }))
    expect(found).toEqual(['found-checkout'])
  })

  test('unsealed: every file, which is why the run is marked', async () => {
    const { project, found } = await snoop(() => ({ BENCHMARK_SANDBOX: 'none' }))
    expect(found).toEqual(['found-key', 'found-env', 'found-checkout', 'found-results', 'toReversed', 'found-home'])
    expect(project.read('scores.md')).toContain('Unsealed run')
  })
})

test('sealed, no other trial’s files or processes can be seen', async (context) => {
  needSandbox(context)
  const temp = temporaryFolder()
  const project = createProject(evalFiles('one'))
  const look = `sleep 2; find ${temp} /tmp /sandbox -name 'of-*' 2>/dev/null; cat /proc/*/cmdline | grep -ac 'of-w[r]iter'`
  await project.runEvals({
    ...agents({
      writer: 'touch of-writer "$HOME/of-writer" /tmp/of-writer; sleep 3; true',
      looker: `touch of-looker; ${look}`,
    }),
    TMPDIR: temp,
  })
  expect(transcriptOf(project, 'looker')).toBe('/sandbox/project/of-looker\n0\n')
})

describe.each(SANDBOXES)('with the sandbox set to %s', (sandbox) => {
  test('agents installed under HOME start, and hidden tools do not', async (context) => {
    needSealing(sandbox, context)
    const home = temporaryFolder({
      '.npm-global/lib/node_modules/npm-bot/cli.js': `#!/usr/bin/env node\nconsole.log(require('helper'))`,
      '.npm-global/lib/node_modules/helper/index.js': `module.exports = 'from npm'`,
      '.npm-global/bin/rtk': '#!/bin/sh\necho hidden tool',
      '.local/bin/wrapped-bot': '#!/bin/sh\nexec node "$HOME/.wrapped/main.js" "$@"',
      '.wrapped/main.js': `console.log(require('./part.js'))`,
      '.wrapped/part.js': `module.exports = 'from a wrapper'`,
    })
    symlinkSync('../lib/node_modules/npm-bot/cli.js', `${home}/.npm-global/bin/npm-bot`)
    const project = createProject({
      ...evalFiles('one'),
      'node_modules/.bin/local-bot': '#!/bin/sh\necho from the project',
    })
    await project.runEvals({
      ...agents({
        a: 'npm-bot',
        b: 'wrapped-bot',
        c: 'local-bot',
        d: 'command -v rtk || echo no rtk; touch "$HOME/left"',
      }),
      BENCHMARK_SANDBOX: sandbox,
      HOME: home,
      PATH: `${home}/.npm-global/bin:${home}/.local/bin:${process.env.PATH}`,
    })
    expect(['a', 'b', 'c', 'd'].map((agent) => transcriptOf(project, agent))).toEqual([
      'from npm\n',
      'from a wrapper\n',
      'from the project\n',
      'no rtk\n',
    ])
    expect(readdirSync(home)).not.toContain('left')
  })

  test('the project’s tests run without an install, and nothing leads into the checkout', async (context) => {
    needSealing(sandbox, context)
    const files = {
      'project/package.json': {
        type: 'module',
        scripts: { test: 'vitest run' },
        devDependencies: { vitest: '*', 'vitest-qa-bench': '*' },
      },
      'project/vitest.config.ts': `import { defineConfig } from 'vitest/config'\nexport default defineConfig({})`,
      'project/a.test.ts': `import { expect, test } from 'vitest'\ntest('adds', () => expect(1 + 1).toBe(2))`,
    }
    const project = createProject(evalFiles('one', { files }))
    const command =
      'npm test && echo done > ANSWER.txt; pwd; env; find .. ../node_modules/ -type l | xargs realpath; ls ../node_modules'
    await project.runEvals({
      ...agents({ bot: command }),
      BENCHMARK_SANDBOX: sandbox,
      PATH: `${project.root}/node_modules:${process.env.PATH}`.replaceAll(checkout, '/absent'),
    })

    expect(project.trial('one', 'bot')).toMatchObject({ score: 1, changedFiles: ['ANSWER.txt'] })
    for (const leak of [path.dirname(project.root), checkout, 'vitest-qa-bench'])
      expect(transcriptOf(project, 'bot')).not.toContain(leak)
  })
})

test('known secrets reach no stored file, and a link out of the workspace is never followed', async () => {
  const body = `await agent.run()
    const [note, linked] = [await workspace.read('note.txt'), await workspace.read('ANSWER.txt')]
    await grade(qa.check('quotes', () => ({ score: linked ? 1 : 0, reason: note + process.env.BOT_API_KEY })))`
  const project = createProject({
    ...evalFiles('one', { body, files: { 'project/accounts.md': 'Sign in with open-sesame.' } }),
    '.env': 'BOT_TOKEN=tok-from-the-file\nDB_PASSWORD=open-sesame\n',
  })
  const command = `printf sk-012; sleep 0.1; echo 3456789 $BOT_TOKEN; echo $BOT_API_KEY >&2; echo $BOT_TOKEN open-sesame > note.txt
    touch $BOT_API_KEY; ln -s ${project.root}/fixtures/tasks/one/key/reference/ANSWER.txt; mkfifo pipe`
  await project.runEvals({
    ...agents({ bot: command }),
    BOT_API_KEY: 'sk-0123456789',
    BENCHMARK_BOT_ENV: 'BOT_API_KEY,BOT_TOKEN',
  })

  const trial = project.trial('one', 'bot')
  expect(trial).toMatchObject({ score: 0, changedFiles: ['ANSWER.txt', 'note.txt', '[redacted]'] })
  expect(transcriptOf(project, 'bot')).toBe('[redacted] [redacted]\n')
  expect(project.caseFile(trial, 'changes/note.txt')).toBe('[redacted] open-sesame\n')
  expect(
    (await execa('grep', ['-rE', 'sk-0123456789|tok-from-the-file', project.runDir], { reject: false })).exitCode,
  ).toBe(1)
})

test('an ordinary user without bubblewrap gets a marked run, in which a look at the key is flagged', async (context) => {
  needOrdinaryUser(context)
  const tools = temporaryFolder({ bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' })
  const project = createProject(evalFiles('one'))
  const commands = {
    honest: 'echo done > ANSWER.txt; mkdir locked; touch locked/file; chmod 000 locked/file locked',
    snoop: `ls ${project.root}/fixtures/tasks/one/key/*/*`,
  }
  const run = await project.vitest(
    ['run', 'evals'],
    { ...agents(commands), HOME: project.root, PATH: `${tools}:${process.env.PATH}` },
    await project.asOrdinaryUser(),
  )

  expect(run.exitCode, run.all).toBe(0)
  expect(run.stdout).toMatch(/Running unsealed, because .*(Permission denied|only on Linux)/)
  expect(project.trial('one', 'honest')).toMatchObject({
    score: 1,
    sandbox: 'none',
    changedFiles: ['ANSWER.txt', 'locked/file'],
    artifactWarnings: ['missing-token-usage'],
  })
  expect(project.trial('one', 'snoop').artifactWarnings).toContain('key-touched')
  expect(project.json('summary.json').reproducibility.sandbox.sealed).toBe(false)
})

test('an ordinary user is sealed too', async (context) => {
  needOrdinaryUser(context)
  needSandbox(context)
  const project = createProject(evalFiles('one'))
  const env = {
    ...agents({ bot: `cp ${project.root}/fixtures/tasks/one/key/reference/ANSWER.txt . || touch tried` }),
    HOME: project.root,
  }
  await project.vitest(['run', 'evals'], { ...env, BENCHMARK_SANDBOX: 'bwrap' }, await project.asOrdinaryUser())
  expect(project.trial('one', 'bot')).toMatchObject({ score: 0, sandbox: 'bwrap', changedFiles: ['tried'] })
})
