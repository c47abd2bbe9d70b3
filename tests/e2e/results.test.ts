import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { execa, type Result } from 'execa'
import { beforeAll, describe, expect, test } from 'vitest'
import { z } from 'zod'
import { agents, checkout, createProject, evalFiles, type Project } from '../support/project.js'

const COMMAND = 'echo "I am {agent} with seed {seed}"; test {seed} = 1 && echo done > ANSWER.txt; exit 3 # private-word'

describe('a run with a custom agent and the calibration agents', () => {
  let project: Project
  let run: Result

  beforeAll(async () => {
    project = createProject({
      ...evalFiles('first', {
        fixture: { qaBench: { difficulty: 'low', metricIds: ['coverage'] } },
        files: { 'key/wrong/a/ANSWER.txt': 'no', 'key/wrong/b/ANSWER.txt': 'nope' },
      }),
      ...evalFiles('second', {
        fixture: { mode: 'report' },
        body: `await agent.run()
          const done = (await workspace.read('ANSWER.txt')) !== undefined
          await grade(
            qa.check('heavy', async () => (done ? 1 : 0), { weight: 3 }),
            qa.check('light', () => ({ score: done ? 0.2 : 0, reason: '<img src=x> | [a](b)\\n\\u001b[31mred' })),
          )`,
      }),
    })
    const git = execa({ cwd: project.root })
    await git`git init -q -b trunk`
    await git`git -c user.name=test -c user.email=test@example.test commit -q --allow-empty -m start`
    run = await project.runEvals({
      ...agents({ 'my-bot': COMMAND }),
      BENCHMARK_AGENTS: 'reference,noop,wrong,my-bot',
      BENCHMARK_REPETITIONS: '2',
    })
  })

  test('exits 0 whatever the agents scored, with plain output and a line per trial', () => {
    expect(run.exitCode, run.all).toBe(0)
    expect(run.all).not.toContain('\u001b')
    for (const title of project.titles()) expect(run.stdout.split(`  ${title} `)).toHaveLength(2)
    expect(run.stdout).toMatch(/4 agent runs.*worst case 20m 00s/)
  })

  test('scores a trial as the weighted mean of its checks, also after a non-zero exit', () => {
    const trial = project.trial('second', 'my-bot')
    expect(trial).toMatchObject({
      result: 'pass',
      exitCode: 3,
      layer: 'real',
      changedFiles: ['ANSWER.txt'],
      timedOut: false,
    })
    expect(trial.score).toBeCloseTo(0.8, 12)
    expect(trial.tokenUsage).toMatchObject({ inputTokens: null, totalTokens: null, estimatedCostUsd: null })
    expect(project.caseFile(trial, 'transcript.log')).toBe('I am my-bot with seed 1\n')
    expect(project.caseFile(trial, 'changes/ANSWER.txt')).toBe('done\n')
  })

  test('plays every wrong solution, and leaves a missing one unscored', () => {
    const { first, second } = project.json('run.json').runsByEval
    expect(first.wrong.map(({ solution, score }) => `${solution} ${score}`)).toEqual([
      'wrong/a 0',
      'wrong/b 0',
      'wrong/a 0',
      'wrong/b 0',
    ])
    expect(second.wrong[0]).toMatchObject({
      result: 'unscored',
      score: null,
      reason: expect.stringContaining('key/wrong'),
    })
  })

  test('summarises per-eval means, and compares agents only within a layer', () => {
    const { summary, comparisons, qaBench } = project.json('summary.json')
    expect(summary.byAgent['my-bot']).toMatchObject({ pass: 2, fail: 2, unscored: 0, qa: { n: 2, ci95: [0, 1] } })
    expect(summary.byAgent['my-bot'].qa.mean).toBeCloseTo(0.45, 12)
    expect(summary.byAgent.wrong).toMatchObject({ unscored: 2, qa: { n: 1, mean: 0, sd: null, ci95: null } })
    expect(comparisons.map(({ a, b }) => `${a}-${b}`)).toEqual(['reference-noop', 'reference-wrong', 'noop-wrong'])
    expect(qaBench.breakdowns.byDifficulty.low['my-bot'].qa.mean).toBe(0.5)
  })

  test('records how to reproduce the run, with the hash of the command and never the command', () => {
    const { reproducibility } = project.json('run.json')
    expect(reproducibility).toMatchObject({
      git: { branch: 'trunk', dirty: true },
      node: process.version,
      settings: { seeds: [1, 2] },
    })
    expect(reproducibility.agents['my-bot'].commandHash).toBe(createHash('sha256').update(COMMAND).digest('hex'))
    expect(
      new Set([...Object.values(reproducibility.fixtureHashes), ...Object.values(reproducibility.promptHashes)]).size,
    ).toBe(4)
    const stored = readdirSync(project.runDir, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    )
    for (const file of stored) expect(project.read(path.join(file.parentPath, file.name))).not.toContain('private-word')
  })

  test.each(['run', 'summary'])('%s.json fits its published schema', (name) => {
    const schema = z.fromJSONSchema(JSON.parse(readFileSync(`${checkout}/dist/schemas/${name}.schema.json`, 'utf8')))
    expect(schema.safeParse(project.json(`${name}.json`)).error).toBeUndefined()
    expect(schema.safeParse({ ...project.json(`${name}.json`), runId: 7 }).success).toBe(false)
  })

  test('keeps the layers in separate tables of scores.md, and reasons as text', () => {
    const [, real, proxy] = project.read('scores.md').split('\n## ')
    expect(real).toMatch(/^Scores \(real\).*my-bot/s)
    expect(real).not.toContain('reference')
    expect(proxy).toMatch(/^Scores \(deterministic-proxy\).*reference/s)
    expect(project.read('scores.md')).toContain(String.raw`&lt;img src=x&gt; \| \[a\](b) red`)
  })
})

describe('a run id that exists', () => {
  const stamping = agents({ bot: 'echo done > ANSWER.txt; node -p "Math.random()"' })
  const transcriptOf = (project, evalId) => project.caseFile(project.trial(evalId, 'bot'), 'transcript.log')

  test('is finished without running an agent twice, and regraded when the eval was mended', async () => {
    const project = createProject({
      ...evalFiles('broken', { body: `await agent.run(); throw new Error('a slip')` }),
      ...evalFiles('sound'),
      ...evalFiles('added-later'),
    })
    await project.runEvals({ ...stamping, BENCHMARK_EVAL_IDS: 'broken,sound' })
    const before = [transcriptOf(project, 'broken'), transcriptOf(project, 'sound')]
    expect(project.trial('broken', 'bot').result).toBe('unscored')

    project.write(evalFiles('broken'))
    const resumed = await project.runEvals(stamping)
    expect(resumed.exitCode, resumed.all).toBe(0)
    expect([transcriptOf(project, 'broken'), transcriptOf(project, 'sound')]).toEqual(before)
    expect(project.trials().map(({ caseId, evalId, score }) => `${caseId} ${evalId} ${score}`)).toEqual([
      'case-001 broken 1',
      'case-002 sound 1',
      'case-003 added-later 1',
    ])

    const refused = await project.runEvals({ ...stamping, BENCHMARK_TIMEOUT_SECONDS: '5' })
    expect(refused.exitCode).toBe(1)
    expect(refused.stderr).toContain('cannot be resumed, since these differ: the time limit')
  })
})
