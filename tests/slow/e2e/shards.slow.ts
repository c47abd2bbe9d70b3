import { expect, test } from 'vitest'
import { createProject, evalFiles } from '../../support/project.js'

test('shards split what is selected, and merge to the unsharded run', async () => {
  const project = createProject(Object.assign({}, ...['a', 'b', 'c', 'd'].map((id) => evalFiles(id))))
  const selection = { BENCHMARK_EVAL_IDS: 'a,b,c' }
  await project.runEvals(selection)
  for (const index of [1, 2]) {
    const env = { ...selection, BENCHMARK_RUN_ID: `s${index}`, BENCHMARK_DURATIONS_FROM: 'run' }
    const shard = await project.runEvals(env, `--shard=${index}/2`, '--reporter=blob')
    expect(shard.exitCode, shard.all).toBe(0)
  }

  const reports = await project.vitest(['run', '--merge-reports'])
  const [whole, part, resplit] = await Promise.all([
    project.qaBench(['merge', 's2', 's1', '--json', '--out', 'whole']),
    project.qaBench(['merge', 's1', '--out', 'part']),
    project.runEvals({ BENCHMARK_RUN_ID: 's2', BENCHMARK_EVAL_IDS: 'b,d' }, '--shard=2/2'),
  ])

  expect([reports.exitCode, reports.stdout]).toEqual([0, expect.stringMatching(/6 trials.*qa-bench merge s1 s2/)])
  const scoresIn = ({ summary, comparisons, diagnostics }) => ({
    qa: Object.entries(summary.byAgent).map(([agent, { qa, pass, fail }]) => [agent, qa, pass, fail]),
    ...{ comparisons, warnings: diagnostics.warnings },
  })
  expect(scoresIn(JSON.parse(whole.stdout))).toEqual(scoresIn(project.json('summary.json')))
  expect(part.all).toContain('Shard 2/2 is missing')
  expect(resplit.stderr).toContain('these differ: the split into shards')
})

test('a shard that a tag left empty merges, and so does one that was resumed with a filter', async () => {
  const project = createProject({ ...evalFiles('a', { fixture: { mode: 'fix' } }), ...evalFiles('b') })
  const shards = await Promise.all(
    [1, 2].map((index) =>
      project.runEvals({ BENCHMARK_RUN_ID: `s${index}` }, `--shard=${index}/2`, '--tags-filter=mode:fix'),
    ),
  )
  expect(
    shards.map(({ exitCode }) => exitCode),
    shards[0].all + shards[1].all,
  ).toEqual([0, 0])
  await project.runEvals({ BENCHMARK_RUN_ID: 's1' }, '-t', '^a ')

  const merged = await project.qaBench(['merge', 's1', 's2', '--json', '--out', 'whole'])

  expect(JSON.parse(merged.stdout).diagnostics.warnings.join(), merged.all).not.toMatch(/shard/i)
})
