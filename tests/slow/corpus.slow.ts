import { expect, test } from 'vitest'
import { needBrowser } from '../support/machine.js'
import { createProject } from '../support/project.js'

test('on every bundled eval, reference scores 1, noop 0, and no wrong solution passes', async (context) => {
  needBrowser(context)
  const project = createProject()
  project.copyBundled('evals', 'fixtures')
  const run = await project.runEvals({ BENCHMARK_AGENTS: 'reference,noop,wrong' })
  console.log(run.all)

  expect(run.exitCode).toBe(0)
  const evals = Object.entries(project.json('run.json').runsByEval)
  expect(evals.length).toBeGreaterThanOrEqual(8)
  for (const [evalId, { reference, noop, wrong }] of evals) {
    expect.soft([reference[0].score, noop[0].score], evalId).toEqual([1, 0])
    for (const { solution, result } of wrong)
      expect.soft(['partial', 'fail'], `${evalId} ${solution}`).toContain(result)
  }
})
