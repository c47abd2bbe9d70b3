import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import fc from 'fast-check'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import { lifelineIn } from '../../src/sandbox/scratch.js'
import { needSealing, processesWith, SANDBOXES } from '../support/machine.js'
import { agents, createProject, evalFiles, temporaryFolder } from '../support/project.js'

const KILLS = 20
const EVALS = Object.assign({}, ...['a', 'b', 'c', 'd'].map((id) => evalFiles(id)))

// Each launch leaves a mark of its own, so a trial that ran again has another.
const AGENT = `#!/bin/sh
sleep 0.4
[ $(($1 % 3)) = 0 ] || echo done > ANSWER.txt
cat /proc/sys/kernel/random/uuid > MARK.txt || uuidgen > MARK.txt
echo '{"usage":{"input_tokens":100,"output_tokens":10}}'
`

function finishedMarks({ runDir }) {
  const cases = globSync('cases/*/work.json', { cwd: runDir }).map((file) => file.replace('work.json', ''))
  return Object.fromEntries(cases.map((dir) => [dir, readFileSync(`${runDir}/${dir}changes/MARK.txt`, 'utf8')]))
}

function totalsOf(project) {
  const { pass, fail, unscored, qa, spend } = project.json('summary.json').summary.byAgent.bot
  return { pass, fail, unscored, qa, spend, titles: project.titles() }
}

test.for(SANDBOXES)(
  'kills at any moment lose nothing and leave nothing, with the sandbox set to %s',
  async (sandbox, context) => {
    needSealing(sandbox, context)
    const [tools, temp] = [temporaryFolder({ 'agent.sh': AGENT }), temporaryFolder()]
    const env = {
      ...agents({ bot: `${tools}/agent.sh {seed}` }),
      BENCHMARK_SANDBOX: sandbox,
      BENCHMARK_REPETITIONS: '40',
      TMPDIR: temp,
    }
    const [calm, killed] = [createProject(EVALS), createProject(EVALS)]
    const startedAt = performance.now()
    const calmRun = calm.runEvals(env)
    await expect.poll(() => Object.keys(finishedMarks(calm)).length, { timeout: 60_000 }).toBeGreaterThan(0)
    const startUpMs = performance.now() - startedAt
    await calmRun

    const marks = {}
    // Moments follow the run's progress, so that it lasts until its last kill on a machine of any speed.
    const moment = fc.record({
      share: fc.integer({ min: 10, max: 250 }),
      trials: fc.integer({ min: 1, max: 4 }),
      jitterMs: fc.nat(400),
      hitsGroup: fc.boolean(),
    })
    for (const { share, trials, jitterMs, hitsGroup } of fc.sample(moment, {
      seed: 8,
      numRuns: KILLS,
      unbiased: true,
    })) {
      const running = killed.vitest(['run', 'evals'], env, { detached: true })
      const [latest, enough] = [performance.now() + (startUpMs * share) / 100, Object.keys(marks).length + trials]
      while (performance.now() < latest && Object.keys(finishedMarks(killed)).length < enough) await delay(50)
      await delay(jitterMs)
      if (running.exitCode === null) process.kill(hitsGroup ? -running.pid : running.pid, 'SIGKILL')
      const { signal, all } = await running
      expect(signal, all.slice(-2000)).toBe('SIGKILL')
      expect(finishedMarks(killed)).toMatchObject(marks)
      Object.assign(marks, finishedMarks(killed))
    }
    const last = await killed.runEvals(env)

    expect(last.exitCode, last.all).toBe(0)
    expect(Object.keys(marks).length).toBeGreaterThan(KILLS)
    expect(finishedMarks(killed)).toMatchObject(marks)
    expect(totalsOf(killed)).toEqual(totalsOf(calm))
    expect([...processesWith(tools), ...processesWith(temp)]).toEqual([])
    expect(readdirSync(temp).filter((name) => existsSync(lifelineIn(`${temp}/${name}/s`)))).toEqual([])
    expect(globSync(['**/*.tmp', '.lock-*'], { cwd: killed.runDir, dot: true })).toEqual([])
  },
)
