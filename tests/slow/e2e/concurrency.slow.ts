import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { agents, createProject, evalFiles, temporaryFolder } from '../../support/project.js'

/** Holds each request to /agent or /grade until the test lets it go, so that nothing here depends on timing. */
async function startGate() {
  const gate = { agent: { waiting: [], peak: 0, seen: 0 }, grade: { waiting: [], peak: 0, seen: 0 } }
  const server = createServer((request, response) => {
    const pool = gate[request.url.slice(1)]
    pool.waiting.push(response)
    pool.seen++
    pool.peak = Math.max(pool.peak, pool.waiting.length)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { ...gate, url: `http://127.0.0.1:${server.address().port}` }
}

test('agents fill their slots across files and never exceed them, also while grading is stuck', async () => {
  const gate = await startGate()
  const body = `await agent.run(); await grade(qa.check('gate', async () => ((await fetch('${gate.url}/grade')).ok ? 1 : 0)))`
  const project = createProject(Object.assign({}, ...['a', 'b', 'c', 'd', 'e'].map((id) => evalFiles(id, { body }))))
  const tools = temporaryFolder({ 'agent.mjs': `await fetch('${gate.url}/agent')` })
  const running = project.runEvals({
    ...agents({ bot: `node ${tools}/agent.mjs` }),
    BENCHMARK_REPETITIONS: '2',
    BENCHMARK_PARALLELISM: '3',
    BENCHMARK_GRADE_PARALLELISM: '2',
  })

  for (const [pool, slots] of [
    [gate.agent, 3],
    [gate.grade, 2],
  ]) {
    for (let left = 10; left > 0; left--) {
      await expect.poll(() => pool.waiting.length, { timeout: 60_000 }).toBe(Math.min(slots, left))
      pool.waiting.shift().end()
    }
  }
  expect((await running).exitCode).toBe(0)
  expect([gate.agent.peak, gate.grade.peak]).toEqual([3, 2])
  expect(project.trials().map(({ score }) => score)).toEqual(Array(10).fill(1))
})

test('waiting for a slot counts against no deadline', async () => {
  const project = createProject(evalFiles('queued'))
  const env = { BENCHMARK_REPETITIONS: '8', BENCHMARK_PARALLELISM: '1', BENCHMARK_TIMEOUT_SECONDS: '4' }
  await project.runEvals({ ...agents({ bot: 'sleep 0.7; echo done > ANSWER.txt' }), ...env }, '--testTimeout=100')
  expect(project.trials().map(({ result }) => result)).toEqual(Array(8).fill('pass'))
})
