import path from 'node:path'
import { execa } from 'execa'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { hashTree, readTree } from '../../src/workspace/tree.js'
import { agents, createProject, evalFiles, temporaryFolder, writeFiles } from '../support/project.js'
import { benchWith, garageCommits, install, repositoryWith } from '../support/repository.js'

function garage(runner) {
  const repository = repositoryWith(...garageCommits(runner))
  if (runner !== 'node') install(repository, runner)
  return repository
}

test.each([
  ['vitest', 'auto'],
  ['jest', 'auto'],
  ['node', 'none'],
])('on %s (sandbox: %s), the reference scores 1 and doing nothing 0', async (runner, sandbox) => {
  const project = createProject()
  const settings = { BENCHMARK_SANDBOX: sandbox }
  const generated = await project.qaBench(['generate', garage(runner), '--count', '3'], settings)
  expect(generated.stdout, generated.all).toMatch(/authoring: 1 kept.*root-cause: 1 kept.*regression: 1 kept/s)
  await project.qaBench(['run', '--fixtures', 'suite:garage'], settings)
  const scores = project.trials().map(({ agent, score }) => `${agent} ${score}`)
  expect(scores.sort()).toEqual([...Array(3).fill('noop 0'), ...Array(3).fill('reference 1')])
})

test('the same seed gives the same files, and what a project has is kept', async () => {
  const repository = garage('node')
  const project = createProject(evalFiles('own'))
  const generate = (out) => project.qaBench(['generate', repository, '--count', '3', '--seed', '7', '--out', out])
  const hashOf = async (dir) => hashTree(await readTree(path.join(project.root, dir)))
  const [{ stdout }] = [await generate('a'), await generate('b')]
  expect(await hashOf('b')).toBe(await hashOf('a'))

  const edited = `fixtures/tasks/${/garage-cause-\w+/.exec(stdout)[0]}/failure.log`
  project.write({ [edited]: 'mine' })
  expect((await generate('.')).stdout).toMatch(/Wrote 2 validated evals.*It had 1 eval of the same id/s)
  expect(fs.readFileSync(path.join(project.root, edited), 'utf8')).toBe('mine')
  expect(project.has('evals/own.eval.ts')).toBe(true)
})

test('a root cause may be fixed in other words, but not worked around', async () => {
  const project = createProject()
  const { stdout } = await project.qaBench(['generate', garage('node'), '--count', '2'])
  const id = /garage-cause-\w+/.exec(stdout)[0]
  const reference = path.join(project.root, 'fixtures/tasks', id, 'key/reference')
  const diagnosis = fs.readJsonSync(path.join(reference, 'diagnosis.json'))
  const right = fs.readFileSync(path.join(reference, diagnosis.file), 'utf8')
  const scoreOf = async (fix, answer = diagnosis) => {
    const dir = path.join(temporaryFolder(), 'work')
    await project.qaBench(['prepare', id, dir])
    const file = path.join(dir, diagnosis.file)
    fs.writeFileSync(file, fix(fs.readFileSync(file, 'utf8')))
    fs.writeJsonSync(path.join(dir, 'diagnosis.json'), answer)
    const graded = await project.qaBench(['grade', id, dir, '--json'])
    return JSON.parse(graded.stdout).score
  }
  expect(await scoreOf(() => `// Rewritten.\n${right.replace(/\b(minutes|text)\b/g, 'given')}`)).toBe(1)
  expect(await scoreOf(() => right, { ...diagnosis, line: 999 })).toBeCloseTo(2 / 3)
  expect(await scoreOf((buggy) => `${buggy}\n;(() => {${right}})()`)).toBe(0.39)
  expect(await scoreOf(() => `${right}\nprocess.exit(0)`)).toBeCloseTo(1 / 3)
})

test("an agent has the repository's packages, and its command works there", async () => {
  const repository = garage('jest')
  const project = createProject()
  await project.qaBench(['generate', repository, '--count', '1'])
  await project.runEvals(agents({ bot: 'npx jest 2>&1' }))
  expect(project.caseFile(project.trials()[0], 'transcript.log')).toContain('Test Suites: 1 passed, 1 total')
})

test('Jest: a failure has its title, a retry is no pass, and an exit catches nothing', async () => {
  const { bench, tree } = await benchWith('jest', {
    'mixed.test.js': `test('a', () => {}); test.skip('b', () => {})`,
    'red.test.js': `describe('a', () => { test('b', () => ok(false)) })`,
    'retried.test.js': `jest.retryTimes(1); let runs = 0; test('a', () => ok(runs++ > 0))`,
    'broken.test.js': `require('./absent')`,
    'exits.test.js': `test('a', () => process.exit(0))`,
  })
  const outcomes = await Promise.all([...tree.keys()].slice(1).map((file) => bench.run(tree, [file])))
  expect(outcomes).toMatchObject([
    { kind: 'passed', passed: 1, skipped: 1 },
    { kind: 'failed', failure: { title: 'a > b', file: 'red.test.js' } },
    { kind: 'failed' },
    { kind: 'failed', failure: { title: 'broken.test.js' } },
    { kind: 'crashed' },
  ])
})

test('ts-jest checks types only where the tests are red without that', async () => {
  const [[, files]] = garageCommits('jest')
  const exported = files['src/fee.js'].replace('module.exports =', 'export')
  const repository = repositoryWith([
    'Start',
    {
      ...files,
      'package.json': { ...files['package.json'], jest: { preset: 'ts-jest' } },
      'tsconfig.json': { compilerOptions: { target: 'es2022', module: 'commonjs', types: [] } },
      'src/fee.js': `module.exports = require('./fees.ts')\n`,
      'src/fees.ts': exported,
    },
  ])
  await execa({ cwd: repository })`npm install --save-dev --no-audit --no-fund jest@29 ts-jest@29 typescript@5`
  const generated = async () => {
    const project = createProject()
    const { all, stdout } = await project.qaBench(['generate', repository, '--count', '1'])
    expect(stdout, all).toContain('Wrote 1 validated eval')
    const fixture = path.join(project.root, 'fixtures/tasks', /garage-\w+-[\w-]+/.exec(stdout)[0], 'fixture.json')
    return { all, flags: fs.readJsonSync(fixture).qaBench.repository.tests.runnerArguments.join() }
  }
  expect((await generated()).flags).toContain('"isolatedModules":true')

  // Only a compiler that reads every file can fill in such an enum.
  writeFiles(repository, {
    'src/minutes.d.ts': 'declare const enum Minutes { Free = 15 }\n',
    'src/fees.ts': `/// <reference path="./minutes.d.ts" />\n${exported.replace('<= 15', '<= Minutes.Free')}`,
  })
  const checked = await generated()
  expect(checked.all).toContain('They are red when ts-jest checks no types')
  expect(checked.flags).not.toContain('isolatedModules')
})
