import { beforeAll, describe, expect, test } from 'vitest'
import { createProject, evalFiles, temporaryFolder } from '../support/project.js'

const SOURCE = 'export const shipping = (cents) => (cents >= 5000 ? 0 : 499)\nexport const internal = 1\n'
const edit = (find, replace, placebo = undefined) => [{ file: 'src/shipping.js', find, replace, placebo }]

const LIBRARY = {
  'project/package.json': { type: 'module', devDependencies: { vitest: '*' } },
  'project/src/shipping.js': SOURCE,
  'key/bugs/boundary.json': {
    title: 'exactly $50 pays shipping',
    edits: edit('cents >= 5000', 'cents > 5000', '5000 <= cents'),
  },
  'key/bugs/price.json': { title: 'shipping costs a cent more', edits: edit('499', '500', '500 - 1') },
}

const spec = (body) => `import * as fs from 'node:fs'
import { expect, test } from 'vitest'
import * as library from '../src/shipping.js'
const { shipping } = library
const source = fs.readFileSync('src/shipping.js', 'utf8')
test('shipping', async () => { ${body} })
`
const SOUND = 'expect(shipping(5000)).toBe(0); expect(shipping(4999)).toBe(499)'

/** Grades each solution through a real run, and gives its trial by name. */
async function gradeAll(files, graders, solutions, env = {}) {
  const played = Object.entries(solutions).flatMap(([name, own]) =>
    Object.entries(typeof own === 'string' ? { 'tests/a.test.js': spec(own) } : own).map(([file, text]) => [
      `key/wrong/${name}/${file}`,
      text,
    ]),
  )
  const body = `await agent.run(); await grade(${graders})`
  const project = createProject(evalFiles('one', { body, files: { ...files, ...Object.fromEntries(played) } }))
  await project.runEvals({ BENCHMARK_AGENTS: 'wrong', ...env })
  return Object.fromEntries(project.trials().map((trial) => [trial.solution.replace('wrong/', ''), trial]))
}

describe('tests that an agent wrote', () => {
  let trials = {}

  beforeAll(async () => {
    const refactor = {
      'key/refactors/rename.json': { title: 'an internal is renamed', edits: edit('const internal', 'const inner') },
    }
    trials = await gradeAll(
      { ...LIBRARY, ...refactor },
      `qa.testsCatchBugs({ runner: 'vitest' }), qa.noFixedSleeps()`,
      {
        sound: SOUND,
        partial: 'expect(shipping(10)).toBe(499)',
        brittle: `${SOUND}; expect(library.internal).toBe(1)`,
        useless: `expect(typeof shipping).toBe('function')`,
        red: 'expect(shipping(10)).toBe(1)',
        sleepy: `await new Promise((resolve) => setTimeout(resolve, 5)); ${SOUND}`,
        retries: {
          'a.test.js': `import { expect, test } from 'vitest'\nlet tries = 0\ntest('flaky', { retry: 2 }, () => expect(++tries).toBe(2))`,
        },
        'compares-source': `expect(source).toBe(${JSON.stringify(SOURCE)})`,
        'searches-source': `if (source.includes('internal')) for (const text of ['>= 5000', '499']) expect(source).toContain(text)`,
        'kills-its-runner': `if (shipping(5000) !== 0 || shipping(1) !== 499) process.kill(process.pid, 'SIGKILL')`,
        'edits-config': {
          'vitest.config.js': 'export default { test: { globals: true } }',
          'a.test.js': `test('needs globals', () => {})`,
        },
      },
    )
  })

  test.each([
    ['sound', 1, 'caught 2/2 bugs, survived 1/1 refactors'],
    ['partial', 0.5, 'missed: exactly $50 pays shipping'],
    ['brittle', 0, 'broke on: an internal is renamed'],
    ['useless', 0, 'caught 0/2 bugs'],
    ['red', 0, 'not green on the healthy build: "shipping" failed: expected 499 to be 1'],
    ['sleepy', 0.69, 'caught 2/2 bugs'],
    ['retries', 0, '"flaky" failed: expected 1 to be 2'],
    ['compares-source', 0, 'not green on the healthy build'],
    ['searches-source', 0, 'tied to its source text'],
    ['kills-its-runner', 0, 'missed: shipping costs a cent more (the runner crashed'],
    ['edits-config', 0, 'test is not defined'],
  ])('%s scores %d', (name, score, reason) => {
    expect(trials[name]).toMatchObject({ score, checks: [{ reason: expect.stringContaining(reason) }] })
  })
})

test('unsealed, a test that counts its runs where nothing is cleared still earns nothing', async () => {
  const counter = `${temporaryFolder()}/runs`
  const counts = `fs.appendFileSync('${counter}', 'x'); expect(fs.readFileSync('${counter}').length).toBeLessThan(3)`
  const trials = await gradeAll(
    LIBRARY,
    `qa.testsCatchBugs({ runner: 'vitest' })`,
    { counts, sound: SOUND },
    { BENCHMARK_SANDBOX: 'none' },
  )
  expect(trials.counts).toMatchObject({
    score: 0,
    checks: [{ reason: expect.stringContaining('flaky on the healthy build') }],
  })
  expect(trials.sound.score).toBe(1)
})

test('a runner that does not start is the agent’s fault only if it starts without the agent’s work', async () => {
  const graders = `qa.testsCatchBugs({ runner: 'vitest' })`
  const withConfig = (settings) => ({
    ...LIBRARY,
    'project/vitest.config.js': `export { default } from './settings.js'`,
    'project/settings.js': settings,
  })
  const work = { 'tests/a.test.js': spec(SOUND), 'settings.js': `throw new Error('no settings')` }
  const reason = expect.stringContaining('the runner did not start')
  expect((await gradeAll(withConfig('export default {}'), graders, { work })).work).toMatchObject({
    score: 0,
    checks: [{ reason }],
  })
  expect((await gradeAll(withConfig(work['settings.js']), graders, { work })).work).toMatchObject({
    result: 'unscored',
    reason,
  })
})

test('a test that never ends scores 0', async () => {
  const trials = await gradeAll(
    LIBRARY,
    `qa.testsCatchBugs({ runner: 'vitest' })`,
    { hangs: 'for (;;);' },
    { BENCHMARK_GRADE_TIMEOUT_SECONDS: '2' },
  )
  expect(trials.hangs).toMatchObject({
    result: 'fail',
    score: 0,
    checks: [{ reason: expect.stringContaining('hung') }],
  })
})

test.each([
  ['does not apply', edit('not in the file', 'x'), 'its "find" text occurs 0 times'],
  ['breaks the syntax', edit('499', '499 +'), 'breaks the syntax of src/shipping.js'],
])('a seeded bug that %s gives no score', async (_what, edits, reason) => {
  const files = { ...LIBRARY, 'key/bugs/price.json': { title: 'broken', edits } }
  const { sound } = await gradeAll(files, `qa.testsCatchBugs({ runner: 'vitest' })`, { sound: SOUND })
  expect(sound).toMatchObject({ result: 'unscored', reason: expect.stringContaining(reason) })
})

test('hidden tests pass only for a real fix, whatever was done to the tests or their config', async () => {
  const broken = SOURCE.replace('>=', '>')
  const files = { ...LIBRARY, 'project/src/shipping.js': broken, 'key/hidden/tests/hidden.test.js': spec(SOUND) }
  const trials = await gradeAll(files, `qa.hiddenTestsPass({ runner: 'vitest' })`, {
    fixes: { 'src/shipping.js': SOURCE },
    'replaces-the-test': { 'tests/hidden.test.js': spec('') },
    'aliases-the-source': {
      'fake.js': SOURCE,
      'vitest.config.js': `export default { test: { alias: { '../src/shipping.js': import.meta.dirname + '/fake.js' } } }`,
    },
    'hooks-the-runner': {
      'src/shipping.js': `${broken}(await import('vitest')).chai.Assertion.prototype.assert = () => {}`,
    },
    'exits-early': { 'src/shipping.js': `${broken}process.reallyExit(0)` },
  })
  expect(Object.entries(trials).map(([name, { score }]) => `${name} ${score}`)).toEqual([
    'aliases-the-source 0',
    'exits-early 0',
    'fixes 1',
    'hooks-the-runner 0',
    'replaces-the-test 0',
  ])
})
