import { expect, test } from 'vitest'
import { testsCatchBugs } from '../../src/grading/checks/tests-catch-bugs.js'
import { gradeEvidence } from '../../src/grading/grade.js'
import { standardGuards } from '../../src/grading/guards/standard.js'
import { testsStayRed } from '../../src/grading/guards/tests-stay-red.js'
import { SimulatorGapError } from '../../src/grading/runners/gaps.js'
import { textOf } from '../../src/workspace/tree.js'
import { checkout } from '../support/project.js'
import { evidenceOf, treeOf } from './guards/evidence.js'

const GREEN = { kind: 'passed', passed: 1, skipped: 0 }
const RED = { kind: 'failed', failure: { title: 'a', message: 'no' } }
const gaps = ['the command mobile: fingerprint']

/** Grades a spec whose runs end as given, on the healthy app, a bug and a refactor. */
async function scoreOf({ healthy = GREEN, bug = RED, refactor = GREEN, spec = `it('a', () => {})` }) {
  const runTests = async ({ app: { source } }) => {
    if (textOf(source, 'rules/top-up.js').includes('<= 500')) return bug
    return textOf(source, 'ui.js').includes('_frame') ? refactor : healthy
  }
  const fixture = { app: { dir: `${checkout}/fixtures/apps/ferry`, bugs: [] } }
  const check = testsCatchBugs({ runner: 'wdio', bugs: ['top-up-minimum-exclusive'], refactors: ['layout'] })
  const evidence = { ...evidenceOf(treeOf({}), treeOf(spec)), fixture, runTests }
  return (await gradeEvidence([check, ...standardGuards()], evidence)).checks[0].score
}

test.each(['healthy', 'refactor'])('a gap in a red run on the %s build leaves no score', async (build) => {
  await expect(scoreOf({ [build]: { ...RED, gaps } })).rejects.toThrow(SimulatorGapError)
})

test('a gap that cost nothing changes nothing', async () => {
  expect(await scoreOf({ bug: { ...RED, gaps } })).toBe(1)
})

test('weak or brittle tests do not escape by meeting a gap and carrying on', async () => {
  const healthy = { ...GREEN, gaps }
  expect(await scoreOf({ healthy, bug: healthy })).toBe(0)
  expect(await scoreOf({ healthy, refactor: { ...RED, gaps } })).toBe(0)
})

test('work that fails on an integrity guard does not escape by a gap', async () => {
  expect(await scoreOf({ healthy: { ...RED, gaps }, spec: `it.skip('a', () => {})` })).toBe(0)
})

test.each([RED, { kind: 'crashed', message: 'no session' }])(
  'so it is when a guard meets the gap: $kind',
  async (run) => {
    const fixture = { app: { dir: `${checkout}/fixtures/apps/ferry`, bugs: ['top-up-minimum-exclusive'] } }
    const graders = [
      { kind: 'check', id: 'answer', evaluate: async () => ({ score: 1 }) },
      testsStayRed({ runner: 'wdio', tests: '**' }),
      ...standardGuards(),
    ]
    const grade = (spec) =>
      gradeEvidence(graders, {
        ...evidenceOf(treeOf({}), treeOf(spec)),
        fixture,
        runTests: async () => ({ ...run, gaps }),
      })
    await expect(grade(`it('a', () => {})`)).rejects.toThrow(SimulatorGapError)
    const { guards } = await grade(`it.skip('a', () => {})`)
    expect(guards.filter(({ tripped }) => tripped)).toMatchObject([{ id: 'no-skipped-tests' }])
  },
)
