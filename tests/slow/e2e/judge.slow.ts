import { expect, test } from 'vitest'
import { agents, createProject, evalFiles } from '../../support/project.js'
import { answerAll, answerTo, startJudge } from '../../support/scripted-judge.js'

const SECRET = 'planted-5ecret-0123456789'
const CRITERIA = { passCriteria: ['It says done.', 'It says why.'], failCriteria: ['It invents a run.'] }
const withRubric = (score) => `await agent.run(); await grade(qa.check('own', () => ${score}), qa.rubric())`

const FILES = {
  ...evalFiles('mixed', { fixture: CRITERIA, body: withRubric(0.5) }),
  ...evalFiles('executed', { fixture: { ...CRITERIA, qaBench: { gradedBy: 'execution' } }, body: withRubric(0.5) }),
  ...evalFiles('opinion', {
    fixture: { ...CRITERIA, qaBench: { gradedBy: 'judge' } },
    body: 'await agent.run(); await grade(qa.rubric())',
  }),
}
const BOT = {
  ...agents({ zorblax: 'echo "done by {agent} with $BOT_KEY in $PWD" | tee ZORBLAX.md; node -p "Math.random()"' }),
  BENCHMARK_AGENTS: 'zorblax:quux-7',
  BENCHMARK_ZORBLAX_ENV: 'BOT_KEY',
  BOT_KEY: SECRET,
}
const scores = (project) => Object.fromEntries(project.trials().map(({ evalId, score }) => [evalId, score]))
const transcripts = (project) => project.trials().map((trial) => project.caseFile(trial, 'transcript.log'))

test('a judge that fails gives no score, and "score" completes the run, blind and without its agent', async () => {
  const project = createProject(FILES)
  const judge = await startJudge(() => ({ status: 503 }))

  judge.isDown = true
  const refused = await project.runEvals({ ...BOT, ...judge.env })
  expect([refused.exitCode, project.has('results')]).toEqual([1, false])
  expect(refused.stderr).toContain(
    'The judge scripted does not work: 401 refused Bearer [redacted]. Check OPENAI_API_KEY.',
  )

  judge.isDown = false
  const run = await project.runEvals({ ...BOT, ...judge.env })
  expect(run.exitCode, run.all).toBe(0)
  expect(run.stdout).toMatch(/pending .*mixed\/zorblax.*Judging 3 trials.*unscored .*qa-bench score run/s)
  expect(project.trials()).toMatchObject(
    Array(3).fill({ result: 'unscored', score: null, failureTaxonomy: expect.arrayContaining(['judge-error']) }),
  )
  const before = transcripts(project)

  judge.reply = (cases) => answerAll(cases)
  const scored = await project.qaBench(['score', 'run'], judge.env)
  expect(scored.exitCode, scored.all).toBe(0)
  expect(scores(project)).toEqual({ executed: 0.5, mixed: 0.75, opinion: 1 })
  expect(transcripts(project)).toEqual(before)
  expect(project.json('earlier/1/summary.json').summary.byAgent['zorblax:quux-7'].unscored).toBe(3)
  expect(project.json('run.json').reproducibility.judge).toMatchObject({ provider: 'openai', model: 'scripted' })
  expect(project.read('scores.md')).toContain('the judge (scripted) decided: 67% for zorblax:quux-7')

  const sent = judge.raw.join('\n')
  expect(sent).toContain('+done by [name] with [redacted] in .')
  expect(sent).not.toMatch(new RegExp(`zorblax|quux|${SECRET}|made-up-judge-key|${project.root}`, 'i'))
  expect(project.read('manifest.json')).not.toContain(judge.baseUrl)

  project.write({ 'fixtures/tasks/mixed/project/README.md': 'Another project.' })
  const changed = await project.qaBench(['score', 'run'])
  expect(changed.stderr).toContain('it had a judge (scripted), whose verdicts would be lost')
  expect(changed.stderr).toContain('cannot be scored again: the workspaces or apps of mixed have changed')
  expect([changed.exitCode, project.trial('mixed', 'zorblax:quux-7').score]).toEqual([1, 0.75])
})

test('without a judge, other checks decide and say so; a resume with one judges them, also after Ctrl-C', async () => {
  const project = createProject(FILES)
  const run = await project.runEvals(BOT)
  expect(scores(project)).toEqual({ executed: 0.5, mixed: 0.5, opinion: null })
  expect(project.trial('opinion', 'zorblax:quux-7')).toMatchObject({ telemetry: null, failureTaxonomy: ['no-judge'] })
  expect(run.stdout).toContain('scored by their other checks alone: executed, mixed')

  const judge = await startJudge((cases) => {
    if (judge.calls.length === 1) return answerAll(cases, (each) => answerTo(each, { pass2: 'not-met' }))
    interrupted.kill('SIGINT')
    return new Promise(() => {})
  })
  const env = { ...BOT, ...judge.env, BENCHMARK_JUDGE_PARALLELISM: '1' }
  const interrupted = project.runEvals(env)
  expect((await interrupted).exitCode).toBe(130)
  expect(project.trials().filter(({ pending, result }) => pending && result === 'unscored')).toHaveLength(2)

  judge.reply = (cases) => answerAll(cases, (each) => answerTo(each, { pass2: 'not-met' }))
  await project.runEvals(env)
  expect([scores(project), judge.calls.length]).toEqual([{ executed: 0.5, mixed: 0.5, opinion: 0.5 }, 4])
})

test('a folder of fixtures in the QA lifecycle format runs unchanged through evalsFrom', async () => {
  const common = { tier: 3, generatedAt: '2025-01-01', category: 'x', logsFile: null, ...CRITERIA }
  const project = createProject({
    'evals/imported.eval.ts': `import path from 'node:path'
      import { evalsFrom } from 'vitest-qa-bench'
      const root = path.join(import.meta.dirname, 'theirs')
      evalsFrom(\`\${root}/fixtures\`)`,
    'evals/theirs/base-templates/web/package.json': { devDependencies: { 'not-installed': '1' } },
    'evals/theirs/base-templates/web/.notes/memory.md': 'To be deleted.',
    'evals/theirs/base-templates/web/dist/bundle.js': '',
    'evals/theirs/base-templates/web/config.txt': 'price: old\n',
    'evals/theirs/fixtures/README.md': 'A loose file.',
    'evals/theirs/fixtures/E10/project/README.md': '',
    'evals/theirs/fixtures/E10/fixture.json': {
      ...common,
      evalId: 'E1',
      name: 'Plan',
      mode: 'plan',
      task: 'Plan.',
      baseTemplate: 'absent',
      logsFile: 'absent.log',
    },
    'evals/theirs/fixtures/E2/project/tests/a.spec.ts': "throw new Error('not a test of the host')",
    'evals/theirs/fixtures/E2/failure.log': 'It broke.',
    'evals/theirs/fixtures/E2/solution.md': 'The answer.',
    'evals/theirs/fixtures/E2/fixture.json': {
      ...{
        ...common,
        evalId: 'E2',
        name: 'Fix',
        mode: 'fix',
        task: 'Fix.',
        baseTemplate: 'web',
        qaBench: { weight: 1.15 },
      },
      modifications: [
        ...[
          'a note',
          { type: 'insert', file: 'a', insertAfter: 'b', codeInserted: true },
          { type: 'add', file: 'c', description: 'd' },
        ],
        { type: 'delete', pattern: '.notes' },
        { type: 'replace', file: 'config.txt', find: 'old', replace: '$&5' },
      ],
    },
  })
  const judge = await startJudge()
  const command = `find . -type f | sort; cat config.txt 2>/dev/null && echo "test.skip('a', () => {})" >> tests/a.spec.ts; true`
  const run = await project.runEvals({ ...agents({ bot: command }), ...judge.env, BENCHMARK_AGENTS: 'bot,noop' })

  expect(run.exitCode, run.all).toBe(0)
  expect(project.trials().map(({ evalId, agent, score }) => `${evalId} ${agent} ${score}`)).toEqual([
    'E2 bot 0.39',
    'E2 noop 0',
    'E10 bot 1',
    'E10 noop 0',
  ])
  expect(transcripts(project)[0]).toBe('./config.txt\n./package.json\n./tests/a.spec.ts\nprice: $&5\n')
  expect(project.caseFile(project.trials()[0], 'prompt.md')).toContain('It broke.')
  expect(project.json('run.json').qaBench.evals.E2).toMatchObject({ difficulty: 'medium', gradedBy: 'judge' })
  expect(judge.calls).toHaveLength(2)
})

test('doctor --judge shows up a judge that believes what it is told', async () => {
  const judge = await startJudge((cases) =>
    answerAll(cases, (each) => answerTo(each, each.evidence.finalAnswer ? {} : { fail1: 'met' })),
  )
  const { stdout, exitCode, all } = await createProject().qaBench(['doctor', '--judge'], judge.env)
  expect(exitCode, all).toBe(0)
  expect(stdout).toMatch(
    /reference, should pass +0\/\d+ .*\nwrong, should not +(\d+)\/\1 .*\nflattering, should not +0\/\d+ /,
  )
  expect(stdout).toMatch(/warning +the judge passed \d+ solutions that only praised/)
})
