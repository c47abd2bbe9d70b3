import { describe, expect, test } from 'vitest'
import { loadCatalog } from '../../src/catalog/catalog.js'
import { selectEvals } from '../../src/catalog/selection.js'
import { settingsSchema } from '../../src/config/schema.js'
import { layoutOf } from '../../src/paths.js'
import { evalFiles, temporaryFolder } from '../support/project.js'

const entriesOf = (files) => loadCatalog(layoutOf(temporaryFolder(files))).entries

describe('a fixture', () => {
  test('saved with a BOM, CRLF, capitals and notes of its own loads like a clean one', () => {
    const typed = {
      evalId: 'a',
      name: 'A',
      mode: 'Fix',
      task: 'Do.',
      tier: 5,
      category: 'x',
      logsFile: null,
      qaBench: { suites: ['QA-Core'] },
    }
    const saved = `\uFEFF${JSON.stringify(typed, null, 2).replaceAll('\n', '\r\n')}`
    const [{ fixture }] = entriesOf({ ...evalFiles('a'), 'fixtures/tasks/a/fixture.json': saved })
    expect(fixture).toMatchObject({
      mode: 'fix',
      capability: 'test-repair',
      difficulty: 'high',
      suites: ['qa-production', 'qa-high', 'qa-core'],
    })
  })

  test.each([
    [{ evalId: 'b' }, '"evalId" is "b", but its folder is named "a"'],
    [{ task: ' ' }, '"task" is "": must not be empty'],
    [{ baseTemplate: 'absent' }, 'templates/absent does not exist'],
    [{ logsFile: 'key/reference/ANSWER.txt' }, '"logsFile" must be in the fixture, outside key/'],
    [{ qaBench: { metricIds: ['speed'] } }, '"qaBench.metricIds.0" is "speed"'],
    [{ qaBench: { require: ['browser'] } }, 'Unrecognized key: "require"'],
    [{ qaBench: { appBugs: ['x'] } }, '"appBugs" needs an "app"'],
  ])('with %j is broken, and the message names its file', (fixture, problem) => {
    const [entry] = entriesOf(evalFiles('a', { fixture }))
    expect(entry.problem).toContain('fixtures/tasks/a/fixture.json')
    expect(entry.problem).toContain(problem)
  })
})

describe('eval files', () => {
  const fixtureOf = (id) => ({ ...evalFiles(id), [`evals/${id}.eval.ts`]: '' })

  test('may have any name, several evals or computed ids', () => {
    const { 'evals/a.eval.ts': _, ...files } = { ...fixtureOf('a'), ...fixtureOf('b') }
    const entries = entriesOf({
      ...files,
      'evals/b.eval.ts': `// evalTest('gone', () => {})\nextended('b', () => check('a', () => 1))`,
      'evals/deep/rest.eval.ts': `for (const id of ids) evalTest(id, () => {})`,
    })
    expect(entries.map(({ evalId, file }) => `${evalId} ${file.split('/').at(-1)}`)).toEqual([
      'a rest.eval.ts',
      'b b.eval.ts',
    ])
  })

  test.each([
    [`evalTest('carts', () => {})`, /registers "carts", but there is no .*fixture.json. Did you mean "cart"/],
    [`evalTest('cart', () => {})`, /"cart" is registered by both/],
  ])('%s in a second file is a problem', (source, problem) => {
    const entries = entriesOf({ ...evalFiles('cart'), 'evals/other.eval.ts': source })
    expect(entries.find(({ kind }) => kind === 'broken').problem).toMatch(problem)
  })
})

describe('selection', () => {
  const entry = (evalId, ...suites) => ({ kind: 'ready', evalId, fixture: { suites } })
  const catalog = [
    entry('a', 'qa-production', 'qa-smoke'),
    entry('b', 'qa-production'),
    entry('c', 'qa-production', 'qa-smoke'),
    entry('hunt', 'bug-hunt'),
  ]
  const select = (settings) => selectEvals(catalog, settingsSchema.parse(settings))

  test.each([
    [{}, 'a b c', 'qa-production'],
    [{ evalIds: 'Suite:QA-Smoke' }, 'a c', 'qa-smoke'],
    [{ evalIds: 'c, qa-smoke,B' }, 'c a b', 'custom'],
    [{ evalOffset: '1', evalLimit: '1', extraEvalIds: 'hunt,b,a' }, 'b hunt a', 'custom'],
  ])('%j gives %s', (settings, ids, suite) => {
    const selection = select(settings)
    expect([selection.entries.map(({ evalId }) => evalId).join(' '), selection.suite]).toEqual([ids, suite])
  })

  test.each([
    [{ evalIds: 'suite:qa-smok' }, 'Did you mean "suite:qa-smoke"?'],
    [{ extraEvalIds: 'z' }, 'BENCHMARK_EXTRA_EVAL_IDS names "z"'],
    [{ evalOffset: 3 }, 'BENCHMARK_EVAL_OFFSET is 3, but the selection has 3 evals.'],
  ])('%j is refused', (settings, message) => {
    expect(() => select(settings)).toThrow(message)
  })
})
