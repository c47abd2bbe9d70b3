import { randomInt } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { needSealing, processesWith, SANDBOXES } from '../../support/machine.js'
import { agents, createProject, evalFiles, temporaryFolder } from '../../support/project.js'

/** An agent that ignores SIGTERM and leaves a child, a daemon and a daemon without an environment. */
function stubborn(then) {
  const sleep = `sleep 600.${randomInt(1e9)}`
  const daemon = (env) =>
    `spawn('/bin/sh', ['-c', 'trap "" TERM; exec ${sleep}'], { detached: true, stdio: 'ignore', env: ${env} }).unref()`
  const tools = temporaryFolder({
    'daemons.mjs': `import { spawn } from 'node:child_process'\n${daemon('process.env')}\n${daemon('{ PATH: process.env.PATH }')}\nsetTimeout(() => {}, 1200)`,
    'agent.sh': `#!/bin/sh\ntrap '' TERM\n${sleep} &\nnode "$(dirname "$0")/daemons.mjs"\necho done > ANSWER.txt\necho started\n${then}\n`,
  })
  return { command: `${tools}/agent.sh`, survivors: () => processesWith(sleep) }
}

describe.each(SANDBOXES)('with the sandbox set to %s', (sandbox) => {
  test('a timeout is a fail that keeps its duration and transcript, and no descendant outlives any ending', async (context) => {
    needSealing(sandbox, context)
    const [hangs, exits] = [stubborn('wait'), stubborn('exit 0')]
    const project = createProject(evalFiles('one'))
    const run = await project.runEvals({
      ...agents({ hangs: hangs.command, exits: exits.command }),
      BENCHMARK_SANDBOX: sandbox,
      BENCHMARK_TIMEOUT_SECONDS: '6',
    })

    expect(run.exitCode, run.all).toBe(0)
    const trial = project.trial('one', 'hangs')
    expect(trial).toMatchObject({ result: 'fail', score: 0, timedOut: true, checks: [], changedFiles: ['ANSWER.txt'] })
    expect(trial.durationMs).toBeGreaterThanOrEqual(6000)
    expect(project.caseFile(trial, 'transcript.log')).toBe('started\n')
    expect(project.trial('one', 'exits').result).toBe('pass')
    expect([...hangs.survivors(), ...exits.survivors()]).toEqual([])
  })

  async function startStubbornRun() {
    const agent = stubborn('wait')
    const project = createProject(evalFiles('one'))
    const temp = temporaryFolder()
    const env = {
      ...agents({ bot: agent.command }),
      BENCHMARK_AGENTS: 'reference,bot',
      BENCHMARK_SANDBOX: sandbox,
      TMPDIR: temp,
    }
    const running = project.vitest(['run', 'evals'], env, { detached: true, timeout: 90_000, killSignal: 'SIGKILL' })
    const transcript = 'cases/case-002/transcript.log'
    await expect
      .poll(() => existsSync(`${project.runDir}/${transcript}`) && project.read(transcript), { timeout: 60_000 })
      .toBe('started\n')
    expect(agent.survivors()).toHaveLength(3)
    return { agent, project, running, temp }
  }

  test('Ctrl-C ends every descendant, reports what is done and exits with 130', async (context) => {
    needSealing(sandbox, context)
    const { agent, project, running, temp } = await startStubbornRun()
    process.kill(-running.pid, 'SIGINT')
    const run = await running

    expect(run.exitCode, run.all).toBe(130)
    expect(run.stderr).toContain('BENCHMARK_RUN_ID=run')
    expect(agent.survivors()).toEqual([])
    expect(project.trials()).toMatchObject([
      { result: 'pass' },
      { result: 'unscored', failureTaxonomy: ['interrupted'] },
    ])
    expect(readdirSync(temp).filter((name) => name.startsWith('qa-'))).toEqual([])
  })

  test('killing the harness ends every descendant, and finished trials are stored', async (context) => {
    needSealing(sandbox, context)
    const { agent, project, running } = await startStubbornRun()
    process.kill(running.pid, 'SIGKILL')

    await expect.poll(agent.survivors, { timeout: 20_000 }).toEqual([])
    expect(project.json('cases/case-001/trial.json').result).toBe('pass')
    await running
  })
})
