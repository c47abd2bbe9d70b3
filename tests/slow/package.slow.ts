import { readdirSync } from 'node:fs'
import { execa } from 'execa'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { needBrowser } from '../support/machine.js'
import { checkout, evalFiles, packed, projectAt, temporaryFolder } from '../support/project.js'

/** The working tree as a repository of its own, with nothing installed or built. */
async function freshClone() {
  const cwd = temporaryFolder()
  const { stdout: files } = await execa('git', ['ls-files', '--cached', '--others', '--exclude-standard'], {
    cwd: checkout,
    lines: true,
  })
  for (const file of files.filter((each) => fs.existsSync(`${checkout}/${each}`)))
    fs.copySync(`${checkout}/${file}`, `${cwd}/${file}`)
  await execa({ cwd })`git init -q`
  await execa({ cwd })`git add -A`
  await execa({ cwd })`git -c user.name=test -c user.email=test@example.test commit -q -m clone`
  return cwd
}

test.for([
  ['a tarball', packed, 'commonjs', 'triage-red-checkout'],
  ['a git URL', async () => `git+file://${await freshClone()}`, 'module', 'fix-booking-overlap'],
])(
  'installed from %s, init sets up a project that runs bundled evals and one of its own',
  async ([, source, type, bundled], context) => {
    needBrowser(context)
    const project = projectAt(temporaryFolder({ 'package.json': { name: 'host', type } }))
    const npm = execa({ cwd: project.root, all: true })
    await npm`npm install --save-dev ${await source()}`
    await npm`npx qa-bench init`
    project.write(evalFiles('own'))

    const listed = JSON.parse((await npm`npx qa-bench list --json`).stdout)
    expect(listed).toHaveLength(readdirSync(`${checkout}/fixtures/tasks`).length + 1)
    const run = await project.runEvals({ BENCHMARK_EVAL_IDS: `own,${bundled}` })
    expect(run.stderr).toBe('')
    expect(project.trials().map(({ evalId, agent, score }) => `${evalId} ${agent} ${score}`)).toEqual([
      'own reference 1',
      'own noop 0',
      `${bundled} reference 1`,
      `${bundled} noop 0`,
    ])
  },
)
