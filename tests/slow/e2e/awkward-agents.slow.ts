import { expect, test } from 'vitest'
import { needSealing, SANDBOXES } from '../../support/machine.js'
import { agents, createProject, evalFiles } from '../../support/project.js'

const DEEP = `node -e "for (let i = 0; i < 30; i++) { fs.mkdirSync('d'.repeat(200)); process.chdir('d'.repeat(200)) }"`

test.for(SANDBOXES)(
  'with the sandbox set to %s, odd but sound agents score, and failures are named',
  async (sandbox, context) => {
    needSealing(sandbox, context)
    const project = createProject(evalFiles('one'))
    const run = await project.runEvals({
      ...agents({
        devices:
          'set -e; echo a > /dev/stderr; echo b > /dev/stdout; grep -q Answer /dev/stdin; echo done > ANSWER.txt',
        linker: 'echo done > real.txt; ln -s "$PWD/real.txt" ANSWER.txt',
        counter: 'echo done > ANSWER.txt; seq -s "" 9 > number.txt',
        crasher: `node -e "require('absent')"`,
        digger: `echo done > ANSWER.txt; ${DEEP}`,
      }),
      BENCHMARK_SANDBOX: sandbox,
      DB_PASSWORD: '12345678',
    })

    expect([run.exitCode, run.stderr]).toEqual([0, ''])
    expect(project.trials().map(({ score }) => score)).toEqual([1, 1, 1, 0, 0])
    expect(project.caseFile(project.trial('one', 'counter'), 'changes/number.txt')).toBe('123456789\n')
    expect(run.stdout).toMatch(/crasher.*it said: Error: Cannot find module 'absent'/)
    expect(run.stdout).toContain('crasher failed in every trial without changing a file')
    expect(project.trial('one', 'digger').reason).toBe('the agent left a path of more than 700 bytes')
  },
)

test('endless output ends its trial, and a command that no shell can read stops the run', async () => {
  const project = createProject(evalFiles('one'))
  const unreadable = await project.runEvals(agents({ bot: 'echo "done > ANSWER.txt' }))
  expect([unreadable.exitCode, project.has('results')]).toEqual([1, false])
  expect(unreadable.stderr).toContain('BENCHMARK_BOT_CMD is not a valid shell command')

  await project.runEvals(agents({ bot: 'cat /dev/zero >&2' }))
  expect(project.trial('one', 'bot')).toMatchObject({
    score: 0,
    timedOut: false,
    reason: 'the agent left more than 256 MiB of output',
  })
})
