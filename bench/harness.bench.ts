import { execa } from 'execa'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { agents, checkout, createProject, evalFiles, projectAt, temporaryFolder } from '../tests/support/project.js'
import { measure, median, printRatio } from './measure.js'

const SEALED = { BENCHMARK_SANDBOX: 'bwrap' }
const FILES = Object.fromEntries(Array.from({ length: 19 }, (_, index) => [`project/src/${index}.ts`, `// ${index}\n`]))
const manyEvals = (amount, options = () => ({})) =>
  createProject(Object.assign({}, ...Array.from({ length: amount }, (_, n) => evalFiles(`e${n}`, options(n)))))

async function run(project, env, options) {
  const measured = await measure(() => project.runEvals({ ...SEALED, ...env }), options)
  expect(measured.result.exitCode, measured.result.all.slice(-2000)).toBe(0)
  return measured
}

const PEER_EVAL = `import { execFile } from 'node:child_process'
import { cp, mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { promisify } from 'node:util'
import { expect } from 'vitest'
import { createHarness, describeEval } from 'vitest-evals'

const harness = createHarness({
  name: 'no-op',
  async run() {
    const dir = await mkdtemp(tmpdir() + '/peer-')
    await cp('project', dir, { recursive: true })
    await promisify(execFile)('sh', ['-c', 'true'], { cwd: dir })
    const output = await readFile(dir + '/README.md', 'utf8')
    await rm(dir, { recursive: true })
    return { output, events: [{ type: 'message', role: 'assistant', content: output }] }
  },
})

describeEval('no-op', { harness }, (it) => {
  for (let n = 0; n < 100; n++) it.concurrent('trial ' + n, async ({ run }) => expect((await run('go')).output).toBe('ok'))
})
`

test('100 trials of an agent that does nothing', async () => {
  const root = temporaryFolder({ ...FILES, 'project/README.md': 'ok', 'a.test.ts': PEER_EVAL, 'package.json': {} })
  const { version } = (await import(`${checkout}/node_modules/vitest/package.json`)).default
  await execa('npm', ['install', '--ignore-scripts', 'vitest-evals@0.16.1', `vitest@${version}`], { cwd: root })
  const project = createProject(evalFiles('one', { files: FILES }))
  const env = { ...agents({ bot: 'true' }), BENCHMARK_REPETITIONS: '100', BENCHMARK_PARALLELISM: '8' }

  const [ours, theirs] = [[], []]
  for (const round of [1, 2, 3]) {
    ours.push((await run(project, { ...env, BENCHMARK_RUN_ID: `run-${round}` })).cpu)
    const peer = await measure(() => projectAt(root).vitest(['run', '--maxConcurrency=8']))
    expect(peer.result.stdout, peer.result.all).toContain('100 passed')
    theirs.push(peer.cpu)
  }

  printRatio('sealed and stored, against vitest-evals', median(ours), median(theirs), 'CPU-s', 1.25)
})

test('100 evals × 4 agents of uneven length, 32 at once', async () => {
  const shares = fc.sample(fc.integer({ min: 1, max: 19 }), { seed: 1, numRuns: 400, unbiased: true })
  const mean = shares.reduce((sum, share) => sum + share) / shares.length
  const seconds = shares.map((share) => Number(((share * 10) / mean).toFixed(2)))
  const names = ['a', 'b', 'c', 'd']
  const project = manyEvals(100, (n) => ({
    files: Object.fromEntries(names.map((name, index) => [`project/${name}`, String(seconds[n * 4 + index])])),
  }))
  const sleepers = agents(Object.fromEntries(names.map((name) => [name, `sleep $(cat ${name})`])))

  const { wall } = await run(project, { ...sleepers, BENCHMARK_PARALLELISM: '32' })

  // Without foresight, the best is to start each trial in the plan's order the moment a slot is free.
  const slots = Array(32).fill(0)
  for (const { evalId, agent } of project.json('manifest.json').trials)
    slots[slots.indexOf(Math.min(...slots))] += seconds[Number(evalId.slice(1)) * 4 + names.indexOf(agent)]
  printRatio('the whole command, against the ideal schedule', wall, Math.max(...slots), 's', 1.05)
})

test('16 trials of 20 MB of output', async () => {
  const result = { type: 'tool-result', id: '1', status: 'ok', output: 'x'.repeat(1950) }
  const tools = temporaryFolder({ 'agent.sh': `#!/bin/sh\nyes '${JSON.stringify(result)}' | head -n 10000\n` })
  const project = createProject(evalFiles('one'))
  const env = { ...agents({ bot: `${tools}/agent.sh` }), BENCHMARK_REPETITIONS: '16', BENCHMARK_PARALLELISM: '8' }

  const { mebibytes } = await run(project, env, { memory: true })

  expect(project.caseFile(project.trials()[15], 'transcript.log').length).toBeGreaterThan(20e6)
  console.log(`  the largest process: ${Math.round(mebibytes)} MiB (target: under 300)`)
})

test('10,000 trials against 1,000', async () => {
  const sized = async (repetitions) => {
    const env = { BENCHMARK_AGENTS: 'reference,noop', BENCHMARK_REPETITIONS: String(repetitions) }
    const { wall, mebibytes } = await run(manyEvals(10), env, { memory: true })
    return { ms: (wall * 1000) / (repetitions * 20), kibibytes: (mebibytes * 1024) / (repetitions * 20) }
  }
  const [small, large] = [await sized(50), await sized(500)]

  printRatio('time per trial', large.ms, small.ms, 'ms', 1.2)
  printRatio('the largest process, per trial', large.kibibytes, small.kibibytes, 'KiB', 1.2)
})
