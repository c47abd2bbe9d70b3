import { execa } from 'execa'
import { expect, test } from 'vitest'
import { needMicromamba } from '../support/machine.js'
import { agents, configWith, evalFiles, packed, projectAt, temporaryFolder } from '../support/project.js'

test('the packed package runs, grades, shards and watches under Vitest 5 on Node 24', async (context) => {
  needMicromamba(context)
  const prefix = `${temporaryFolder()}/node`
  const [tarball] = await Promise.all([packed(), execa`micromamba create -q -y -p ${prefix} -c conda-forge nodejs=24`])
  const PATH = `${prefix}/bin:${process.env.PATH}`
  const root = temporaryFolder({
    'package.json': { type: 'module' },
    'vitest.config.ts': configWith(),
    ...evalFiles('own'),
  })
  await execa({ cwd: root, env: { PATH } })`npm install --save-dev --no-audit --no-fund vitest@5 ${tarball}`
  const project = projectAt(root, undefined, `${prefix}/bin/node`)
  await project.qaBench(['new', 'unit'], { PATH })

  const env = { PATH, ...agents({ bot: 'echo done > ANSWER.txt' }), BENCHMARK_AGENTS: 'reference,bot' }
  for (const index of [1, 2]) {
    const shard = await project.runEvals(
      { ...env, BENCHMARK_RUN_ID: `s${index}` },
      `--shard=${index}/2`,
      '--reporter=blob',
    )
    expect(shard.exitCode, shard.all).toBe(0)
  }
  expect((await project.vitest(['run', '--merge-reports'], { PATH })).stdout).toMatch(/4 trials.*qa-bench merge s1 s2/)
  const { node, vitest } = project.json('../s1/run.json').reproducibility
  expect(`${node} ${vitest}`).toMatch(/^v?24\.\S+ 5\./)
  const scores = ['s1', 's2'].flatMap((run) =>
    Object.values(project.json(`../${run}/run.json`).runsByEval).flatMap((byAgent) => Object.values(byAgent).flat()),
  )
  expect(scores.map(({ evalId, agent, score }) => `${evalId} ${agent} ${score}`).sort()).toEqual([
    'own bot 1',
    'own reference 1',
    'unit bot 0',
    'unit reference 1',
  ])

  const watching = project.vitest(['watch', 'evals', '-t', 'own/reference'], { PATH, NO_COLOR: '1' })
  context.onTestFinished(async () => {
    watching.kill()
    await watching
  })
  let output = ''
  watching.all.on('data', (chunk) => {
    output += chunk
  })
  await expect.poll(() => output, { timeout: 60_000 }).toMatch(/100\.0 +own\/reference[\s\S]*for file changes/)
  project.write({ 'fixtures/tasks/own/key/reference/ANSWER.txt': 'spoilt' })
  await expect.poll(() => output, { timeout: 60_000 }).toMatch(/fail +0\.0 +own\/reference/)
  expect(output).not.toContain('unit/')
})
