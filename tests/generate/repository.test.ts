import path from 'node:path'
import { execaSync } from 'execa'
import fc from 'fast-check'
import { parse } from 'shell-quote'
import { expect, test } from 'vitest'
import { literal } from '../../src/generate/eval-file.js'
import { storedAt } from '../../src/generate/kinds/past-workspace.js'
import { descriptionOf } from '../../src/generate/kinds/regression.js'
import { commitsIn, treeAt } from '../../src/generate/repository/git.js'
import { openRepository } from '../../src/generate/repository/open.js'
import { commandFor } from '../../src/generate/runner-commands.js'
import { lacksOf } from '../../src/workspace/supply.js'
import { textOf } from '../../src/workspace/tree.js'
import { temporaryFolder, writeFiles } from '../support/project.js'
import { install, repositoryWith } from '../support/repository.js'

const open = (dir, options = {}) => openRepository(dir, { out: dir, exclude: [], secrets: [], ...options })
const withScripts = (scripts, files = {}) =>
  temporaryFolder({
    'package.json': { scripts },
    'node_modules/vitest/package.json': { version: '4.0.0' },
    'node_modules/jest/package.json': { version: '29.0.0' },
    ...files,
  })

test('secrets, builds, ignored files and earlier evals are not stored', async () => {
  const token = 'tok3n-0f-the-deploy-b0t'
  const root = repositoryWith([
    'Start',
    {
      'package.json': { scripts: { test: 'node --test' } },
      'src/a.js': `const token = '${token}'`,
      'vite.config.js': `import { qaBench } from 'vitest-qa-bench/plugin'
export default { test: { projects: ['./vite.config.js', { plugins: [qaBench()], test: { name: 'evals' } }] } }`,
      ...{ '.gitignore': 'notes.txt\n.env', 'notes.txt': '', '.env': `DEPLOY_TOKEN=${token}`, '.npmrc': '' },
      ...{ 'src/.env.production': '', 'dist/a.js': '', 'src/a.js.map': '', 'big/data.csv': '' },
      ...{ 'evals/x.eval.ts': '', 'fixtures/tasks/x/fixture.json': {}, 'fixtures/templates/t/a.js': '' },
      'fixtures/own.json': '',
    },
  ])
  const { tree } = await open(root, { exclude: ['./big/'] })
  expect([...tree.keys()].sort()).toEqual([
    '.gitignore',
    'fixtures/own.json',
    'package.json',
    'src/a.js',
    'vite.config.js',
  ])
  expect(textOf(tree, 'src/a.js')).toBe(`const token = '[redacted]'`)
  expect(textOf(tree, 'vite.config.js').trim()).toBe(`export default { test: { projects: ['./vite.config.js', ] } }`)
})

test('a package of a monorepo comes with the siblings that it uses, and without a published build of itself', async () => {
  const root = repositoryWith([
    'Start',
    {
      '.gitignore': 'node_modules\ndist',
      'package.json': { scripts: { test: 'jest' }, devDependencies: { jest: '*', tool: '*' } },
      'jest.config.js': '',
      'packages/app/package.json': { name: 'app', dependencies: { lib: '*' } },
      'packages/lib/package.json': { name: 'lib', main: './dist/index.js' },
      'packages/other/package.json': { name: 'other' },
      ...{ 'packages/app/a.test.js': '', 'packages/app/dist/a.js': '', 'packages/other/src/b.js': '' },
      ...{ 'packages/lib/dist/index.js': '', 'packages/lib/lib.test.js': '' },
      'node_modules/jest/package.json': { version: '29.1.0' },
      'node_modules/tool/package.json': { version: '0.2.0', dependencies: { app: '1' } },
      'node_modules/tool/node_modules/app/package.json': { name: 'app' },
    },
  ])
  install(root, 'lib', path.join(root, 'packages/lib'))
  const { tree, repository } = await open(path.join(root, 'packages/app'))
  expect([...tree.keys()].filter((file) => !file.endsWith('package.json')).sort()).toEqual([
    '.gitignore',
    'jest.config.js',
    'packages/app/a.test.js',
    'packages/lib/dist/index.js',
  ])
  expect(repository).toMatchObject({
    tests: { runner: 'jest', dir: '.' },
    withheld: ['app'],
    linked: { lib: 'packages/lib' },
  })

  writeFiles(root, { 'node_modules/jest/package.json': { version: '29.7.0' } })
  expect(lacksOf(repository)).toEqual([])
  writeFiles(root, { 'node_modules/tool/package.json': { version: '0.3.0' } })
  expect(lacksOf(repository)).toEqual([expect.stringContaining('tool 0.3.0 in place of 0.2.0')])
})

test.each([
  [
    { test: 'pnpm lint && TZ=UTC vitest run -c unit.ts --globals --coverage' },
    'TZ=UTC npx vitest run --config=unit.ts --globals a.js',
  ],
  [{ test: 'npm run unit', unit: 'c8 --100 node --import tsx --test "test/*.ts"' }, 'node --import tsx --test a.js'],
  [{ test: 'tsx --test' }, 'node --import=tsx --test a.js'],
  [
    { test: 'node --experimental-vm-modules node_modules/jest/bin/jest.js --env jsdom' },
    'node --experimental-vm-modules node_modules/jest/bin/jest.js --env jsdom a.js',
  ],
])('the runner is started as %j starts it', async (scripts, command) => {
  expect(commandFor((await open(withScripts(scripts))).repository.tests, ['a.js'])).toBe(command)
})

test.each([
  [{ test: 'nyc mocha' }, {}, /run on mocha.*--runner/],
  [{}, {}, /has no tests.*write some/],
  [{ test: 'turbo test' }, { 'p/a/package.json': {}, 'p/a/a.test.js': '' }, /one of its packages: p\/a/],
  [{ test: 'vitest' }, { 'node_modules/vitest/package.json': { version: '2.1.0' } }, /Vitest 2.1.0. Upgrade it/],
  [{}, { 'package.json': '{' }, /package.json is not readable JSON/],
])('%j is refused, with what to do', async (scripts, files, message) => {
  await expect(open(withScripts(scripts, files))).rejects.toThrow(message)
})

test('a package that depends on itself is linked to the workspace, and its checkout is not copied', async () => {
  const root = temporaryFolder({
    'package.json': { name: 'own', scripts: { test: 'node --test' }, devDependencies: { own: 'file:.' } },
  })
  install(root, 'own', root)
  expect((await open(root)).repository).toMatchObject({ packages: {}, withheld: [], linked: { own: '.' } })
})

test('the value of a flag is no test pattern', async () => {
  const test = 'node --test --env-file .env.test --test-coverage-exclude a.js spec'
  expect((await open(withScripts({ test }))).testPatterns).toEqual(['spec'])
})

test('history brings back neither a file that is ignored by now, nor the secret of a subfolder', async () => {
  const phrase = 'correcthorsebatterystaple'
  const files = { 'package.json': { scripts: { test: 'node --test' } }, 'a.md': phrase, 'local.json': '' }
  const root = repositoryWith(['Start', { 'b.md': '' }], ['Add', files])
  execaSync('git', ['rm', '--quiet', 'local.json'], { cwd: root })
  writeFiles(root, { '.gitignore': 'local.json\n.env', 'server/.env': `DB_PASSWORD=${phrase}` })
  const [{ sha }] = await commitsIn(root, '.', 1)
  const then = await storedAt(sha, ['.'], await open(root))
  expect([...then.keys()]).toEqual(['a.md', 'b.md', 'package.json'])
  expect(textOf(then, 'a.md')).toBe('[redacted]')
})

test('history is read byte for byte, whatever a file or a message holds', async () => {
  const files = { 'a "b"\n*.js': 'x blob 3\n\n', 'é.js': '' }
  const root = repositoryWith(['Start', { 'package.json': {} }], ['Fix\n\n1 2\nSigned-off-by: somebody', files])
  const [commit, ...others] = await commitsIn(root, '.', 10)
  expect([descriptionOf(commit.message), others]).toEqual(['Fix\n\n1 2', []])
  const tree = await treeAt(root, commit.sha, Object.keys(files))
  expect(Object.fromEntries([...tree.keys()].map((file) => [file, textOf(tree, file)]))).toEqual(files)
})

test('any text stays text in an eval file, a command and a task', () => {
  const setup = { runner: 'node', dir: '.', variables: {}, nodeArguments: [], runnerArguments: [] }
  const text = fc.string({ unit: fc.constantFrom(...'a \'"`$\\;*\n\u001b\u2028\u202e'), minLength: 1 })
  fc.assert(
    fc.property(text, (name) => {
      expect(new Function(`return ${literal({ name: [name] })}`)()).toEqual({ name: [name] })
      expect(parse(commandFor(setup, [name]))).toEqual(['node', '--test', name])
      expect(descriptionOf(name)).not.toMatch(/[^\P{Cc}\n]|[\u2028\u202e]/u)
    }),
    { seed: 1 },
  )
})
