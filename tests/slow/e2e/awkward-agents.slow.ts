import { expect, test } from 'vitest'
import { needSealing, SANDBOXES } from '../../support/machine.js'
import { agents, createProject, evalFiles, temporaryFolder } from '../../support/project.js'

const DEEP = `node -e "for (let i = 0; i < 30; i++) { fs.mkdirSync('d'.repeat(200)); process.chdir('d'.repeat(200)) }"`

const LITTER = String.raw`#!/bin/sh
echo done > ANSWER.txt
touch -- -rf 'a
b' 'back\slash' __proto__ 'ü <b>|=1' "$(printf 'latin\351')"
head -c 3000000 /dev/urandom | tee binary
mkfifo pipe; ln -s / root; ln -s loop loop
mkdir locked; touch locked/file; chmod 0 locked/file locked
`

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
        litterer: `${temporaryFolder({ 'litter.sh': LITTER })}/litter.sh`,
        hoarder: 'echo done > ANSWER.txt; dd if=/dev/zero of=huge bs=1 count=0 seek=100000000000',
        vandal: 'dir=$PWD; cd /; rm -rf "$dir"',
        scribbler: 'echo done > ANSWER.txt; yes "a;" | head -c 11000000 > long.js',
      }),
      BENCHMARK_SANDBOX: sandbox,
      DB_PASSWORD: '12345678',
    })

    expect([run.exitCode, run.stderr]).toEqual([0, ''])
    expect(project.trials().map(({ score }) => score)).toEqual([1, 1, 1, 0, 0, 1, 0, 0, 0])
    expect(project.caseFile(project.trial('one', 'counter'), 'changes/number.txt')).toBe('123456789\n')
    expect(run.stdout).toMatch(/crasher.*it said: Error: Cannot find module 'absent'/)
    expect(run.stdout).toContain('crasher failed in every trial without changing a file')
    expect(project.trial('one', 'digger').reason).toBe('the agent left a path of more than 700 bytes')
    expect(project.trial('one', 'hoarder').reason).toBe('the agent left more than 256 MiB of files')
    expect(project.trial('one', 'scribbler').reason).toBe('the agent left more than 10 MiB of new or changed scripts')
    expect(project.trial('one', 'vandal').changedFiles).toEqual(['README.md'])
    expect(project.trial('one', 'litterer').changedFiles).toEqual(
      expect.arrayContaining(['-rf', 'a\nb', 'back\\slash', 'binary', '__proto__', 'ü <b>|=1']),
    )
    expect((await project.qaBench(['score', 'run'], { BENCHMARK_SANDBOX: sandbox })).exitCode).toBe(0)
    expect(project.trial('one', 'litterer').score).toBe(1)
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
