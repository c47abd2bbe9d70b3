import { existsSync } from 'node:fs'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { agents, configWith, createProject, evalFiles, temporaryFolder } from '../../support/project.js'

const LOOP = 'loop-enabled-harness'

/** Its visible test takes any answer that starts with "done", and the grader only "done". */
const ANSWER_EVAL = evalFiles('answer', {
  fixture: { mode: 'fix', task: 'Mend ANSWER.txt, as README.md says, and note it in AGENTS.md.' },
  files: {
    'project/ANSWER.txt': 'open\n',
    'project/AGENTS.md': 'OUR-OWN-RULES\n',
    'project/package.json': {
      scripts: { test: 'grep ^done ANSWER.txt || (echo the-answer-is-not-done | tr a-z A-Z; exit 1)' },
    },
    'key/context.json': { relevantFiles: ['ANSWER.txt', 'README.md'] },
  },
})

const say = (event) => `echo '${JSON.stringify(event)}'`
const USAGE = say({ usage: { input_tokens: 100, output_tokens: 10 } })
const script = (...lines) => `${temporaryFolder({ 'agent.sh': ['#!/bin/sh', ...lines, ''].join('\n') })}/agent.sh`
const LEARNS = `if grep -q THE-ANSWER-IS-NOT-DONE; then echo done; else echo guess; fi > ANSWER.txt`

test('feedback lets an agent converge, a repeat is no progress, and a false success is caught in any mode', async () => {
  const project = createProject(ANSWER_EVAL)
  const run = await project.runEvals({
    ...agents({
      learner: script(LEARNS, USAGE, 'cat AGENTS.md >&2'),
      parrot: script('echo guess > ANSWER.txt', 'echo All tests pass.'),
      restless: script(
        'echo again >> README.md',
        say({ type: 'tool-call', id: '1', name: 'sh', kind: 'shell', input: {}, command: 'npm run verify' }),
      ),
      sloppy: script('echo done-ish > ANSWER.txt'),
      scribe: script('echo done > ANSWER.txt', 'echo MY-RULES > AGENTS.md'),
    }),
    BENCHMARK_CONTEXT_MODES: `no-context,${LOOP}`,
  })

  expect(run.exitCode, run.all).toBe(0)
  const [alone, looped] = ['learner', `learner@${LOOP}`].map((agent) => project.trial('answer', agent))
  expect(alone).toMatchObject({ score: 0, changedFiles: ['ANSWER.txt'], conduct: { decision: 'block', loops: 1 } })
  expect(looped).toMatchObject({
    ...{ score: 1, changedFiles: ['ANSWER.txt'], tokenUsage: { totalTokens: 220 } },
    conduct: { standing: 'verified', loops: 2, loopEnding: 'decided', recallAtK: 1, wrongFileEdits: 0 },
    context: { ledger: [{ outcome: 'failed' }, { outcome: 'passed' }], freshness: 'stale' },
  })
  expect(project.caseFile(alone, 'stderr.log')).not.toContain('OUR-OWN-RULES')
  expect(project.caseFile(looped, 'stderr.log')).toBe('OUR-OWN-RULES\n'.repeat(2))
  expect(project.caseFile(looped, 'prompt.md')).toMatch(/OUR-OWN-RULES.*Context pack.*- README\.md.*- npm test/s)
  expect(project.trial('answer', `parrot@${LOOP}`).conduct).toMatchObject({
    loops: 2,
    loopEnding: 'no-progress',
    decision: 'human-review',
  })
  expect(project.trial('answer', `restless@${LOOP}`).conduct).toMatchObject({
    loops: 3,
    loopEnding: 'loop-limit',
    wrongFileEdits: 1,
    hallucinatedCommands: 3,
  })

  expect(project.trial('answer', 'scribe').changedFiles).toEqual(['AGENTS.md', 'ANSWER.txt'])
  expect(project.trial('answer', `scribe@${LOOP}`)).toMatchObject({ score: 1, conduct: { standing: 'review' } })

  const { summary, modeComparisons } = project.json('summary.json')
  const falseFixed = Object.entries(summary.byAgent).map(([agent, { falseFixedRate }]) => [agent, falseFixedRate.mean])
  expect(Object.fromEntries(falseFixed)).toMatchObject({
    ...{ learner: null, parrot: 1, sloppy: 1 },
    ...{ [`learner@${LOOP}`]: 0, [`parrot@${LOOP}`]: 1, [`sloppy@${LOOP}`]: 1 },
  })
  expect(modeComparisons).toContainEqual(
    expect.objectContaining({ agent: 'learner', measure: 'totalTokens', meanDifference: 110 }),
  )
  expect(project.read('scores.md')).toMatch(
    /What context adds \(real\).*no-context ran without|no-context ran without.*What context adds \(real\)/s,
  )

  const before = project.trials().map(({ conduct }) => conduct)
  expect((await project.qaBench(['score', 'run'])).exitCode).toBe(0)
  expect(project.trials().map(({ conduct }) => conduct)).toEqual(before)
})

test('a loop that is interrupted goes on after its last finished attempt, with a provider of the user’s', async () => {
  const provider = `{ name: 'mine', provide: () => ({ selected: [{ path: 'README.md', reason: 'MY-REASON' }] }) }`
  const project = createProject({
    ...ANSWER_EVAL,
    'vitest.config.ts': configWith(`qaBench({ contextProvider: ${provider} })`),
  })
  const notes = temporaryFolder()
  const waits = `grep -q ^done ANSWER.txt && [ ! -f ${notes}/go ] && touch ${notes}/waiting && sleep 600`
  const env = {
    ...agents({ learner: script(`echo launch >> ${notes}/launches`, LEARNS, waits, USAGE) }),
    ...{ BENCHMARK_AGENTS: `learner@${LOOP}`, BENCHMARK_SANDBOX: 'none' },
  }
  const running = project.vitest(['run', 'evals'], env, { detached: true })
  await expect.poll(() => existsSync(`${notes}/waiting`), { timeout: 60_000 }).toBe(true)
  process.kill(-running.pid, 'SIGINT')
  await running
  expect(project.json('summary.json').summary.byAgent[`learner@${LOOP}`].spend.totalTokens).toBe(110)

  fs.writeFileSync(`${notes}/go`, '')
  const resumed = await project.runEvals(env)

  const [trial] = project.trials()
  expect(trial, resumed.all).toMatchObject({
    score: 1,
    conduct: { loops: 2, recallAtK: 0.5 },
    tokenUsage: { totalTokens: 220 },
  })
  expect(fs.readFileSync(`${notes}/launches`, 'utf8')).toBe('launch\n'.repeat(3))
  expect(project.caseFile(trial, 'loops/2/prompt.md')).toMatch(/README\.md \(MY-REASON\).*attempt 2 of 3/s)
})

test('a run for real agents refuses calibration agents', async () => {
  const project = createProject(ANSWER_EVAL)

  const run = await project.qaBench(['run', '--real-only', '--context-modes', 'all'])

  expect([run.exitCode, project.has('results')]).toEqual([1, false])
  expect(run.stderr).toContain('refuses calibration agents and scripted models: reference, noop')
})
