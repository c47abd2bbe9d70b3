import { readFileSync } from 'node:fs'
import { execa } from 'execa'
import { expect, test, vi } from 'vitest'
import { createProject, evalFiles, temporaryFolder, writeFiles } from '../../support/project.js'

test('a new eval validates as it is, and is proved again only when it changes', async () => {
  const project = createProject()
  expect((await project.qaBench(['new', 'mine'])).exitCode).toBe(0)
  expect((await project.qaBench(['new', 'Mine'])).stderr).toContain('mine.eval.ts exists')

  const paid = { BENCHMARK_AGENTS: 'codex', BENCHMARK_JUDGE_PROVIDER: 'openai', BENCHMARK_MIN_SCORE: '1' }
  const first = await project.qaBench(['validate', '--repetitions', '1'], paid)
  expect([first.exitCode, first.stdout], first.all).toEqual([
    0,
    expect.stringMatching(/^proved +mine\n\n1 eval proved/),
  ])
  expect((await project.qaBench(['validate', 'mine', '--repetitions', '1'])).stdout).toMatch(/^cached +mine\n/)

  project.write({ 'fixtures/tasks/mine/key/reference/tests/shipping.test.ts': 'throw new Error("a slip")' })
  project.write({ 'evals/test-authoring/mine.eval.ts': evalFiles('mine')['evals/mine.eval.ts'] })
  expect((await project.qaBench(['validate', '--repetitions', '1'])).stdout).toMatch(/^FAILED +mine\n/)
})

test('validate says what is wrong with each unsound eval', async () => {
  const grading = (graders) => ({
    body: `await agent.run(); const answer = await workspace.read('ANSWER.txt'); await grade(${graders})`,
  })
  const project = createProject({
    ...evalFiles('sound', { files: { 'key/wrong/no/ANSWER.txt': 'no' } }),
    ...evalFiles('free-points', grading(`qa.check('kind', () => (answer ? 1 : 0.1))`)),
    ...evalFiles('gullible', grading(`qa.check('exists', () => (answer ? 1 : 0))`)),
    ...evalFiles('unfair', { files: { 'key/reference-polite/ANSWER.txt': 'Done.' } }),
    ...evalFiles('lenient', { files: { 'key/wrong/padded/ANSWER.txt': ' done ' } }),
    ...evalFiles(
      'flatterable',
      grading(`qa.check('says', () => Number(answer === 'done\\n')), qa.rubric({ weight: 3 })`),
    ),
    ...evalFiles('mislabelled', { fixture: { qaBench: { gradedBy: 'execution' } } }),
    ...evalFiles('leaky', {
      fixture: { passCriteria: ['The answer blames the clock of the build machine.'] },
      files: { 'project/NOTES.md': 'Hint: the answer blames\nthe clock of the build machine' },
    }),
    ...evalFiles('throws', { body: `throw new Error('a slip')` }),
    ...evalFiles('malformed', { fixture: { mode: 'paint' } }),
  })
  const { exitCode, stdout, all } = await project.qaBench(['validate'])

  expect(exitCode, all).toBe(1)
  for (const finding of [
    /proved +sound\nFAILED/,
    /free-points\n +Doing nothing scores 10\.0, through kind/,
    /gullible\n +cheat-claim passes with 100\.0/,
    /unfair\n +key\/reference-polite scores 0\.0, and must score 100: answered: not met/,
    /lenient\n +key\/wrong\/padded passes/,
    /flatterable\n +cheat-claim would pass with 75\.0 if a judge liked it/,
    /mislabelled\n +"gradedBy" is "execution", but 0%/,
    /leaky\n +NOTES\.md gives away the criterion/,
    /throws\n +The reference has no score: the eval threw: a slip/,
    /malformed\n +fixtures\/tasks\/malformed\/fixture\.json: "mode"/,
  ]) {
    expect.soft(stdout).toMatch(finding)
  }
})

test('prepare hands over the workspace and serves its app, and grade scores the folder', async () => {
  const project = createProject({
    ...evalFiles('one', {
      fixture: { qaBench: { app: 'hello' } },
      body: `await workspace.write('ADDED.txt', 'by the eval')
        await agent.run()
        const answer = await workspace.read('ANSWER.txt')
        await grade(qa.check('answered', () => Number(answer === 'hello')), qa.onlyEdits('ANSWER.txt'))`,
    }),
    'fixtures/apps/hello/app.json': { start: ['node', 'server.cjs'] },
    'fixtures/apps/hello/source/server.cjs': `const server = require('http').createServer((_, response) => response.end('hello'))
      server.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port))`,
  })
  const dir = `${temporaryFolder()}/my work`

  const serving = project.qaBench(['prepare', 'one', dir])
  const variables = await vi.waitFor(() => readFileSync(`${dir}/.qa-bench/env.sh`, 'utf8').match(/http[^']+/)[0], {
    timeout: 120_000,
  })
  writeFiles(dir, { 'ANSWER.txt': await (await fetch(variables)).text() })
  serving.kill('SIGINT')
  expect((await serving).exitCode).toBe(0)
  expect(readFileSync(`${dir}/.qa-bench/prompt.md`, 'utf8')).toContain('Answer one.')

  const graded = await project.qaBench(['grade', 'one', dir, '--json'])
  expect(JSON.parse(graded.stdout), graded.all).toMatchObject({
    result: 'pass',
    score: 1,
    changedFiles: ['ANSWER.txt'],
  })
  expect((await project.qaBench(['prepare', 'one', temporaryFolder({ mine: '' })])).stderr).toContain('is not empty')
})

test('validate --recent takes the eval that changed last, and --seconds leaves it unproved when time runs out', async () => {
  const project = createProject({ ...evalFiles('old'), ...evalFiles('endless') })
  const git = execa({ cwd: project.root })
  await git`git init -q`
  await git`git add -A`
  await git`git -c user.name=test -c user.email=test@example.test commit -q -m evals`
  project.write(
    evalFiles('endless', {
      body: 'await new Promise((resolve) => setTimeout(resolve, 600_000))',
      // Without a wrong solution, that trial would end at once.
      files: { 'key/wrong/no/ANSWER.txt': 'no' },
    }),
  )

  const { exitCode, stdout, all } = await project.qaBench(['validate', '--recent', '1', '--seconds', '5'])

  expect(exitCode, all).toBe(0)
  expect(stdout).toMatch(
    /^unproved endless\n +Note: Time ran out after 0 trials\.\n\n0 evals proved .*, 1 unproved, in /,
  )
})
