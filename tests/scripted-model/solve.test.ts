import { execFileSync } from 'node:child_process'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { loadFixture } from '../../src/catalog/fixture.js'
import { layoutOf } from '../../src/paths.js'
import { stepsThatSolve } from '../../src/scripted-model/index.js'
import { readTree } from '../../src/workspace/tree.js'
import { evalFiles, temporaryFolder } from '../support/project.js'

const fixtureWith = (files) => loadFixture(layoutOf(temporaryFolder(evalFiles('a', { files }))), 'a')

test('writes the solution, reading first what it replaces, and runs the tests', async () => {
  const fixture = fixtureWith({
    'project/package.json': { scripts: { test: 'x' } },
    'key/reference/README.md': 'New.\n',
  })
  expect(await stepsThatSolve(fixture)).toEqual([
    { write: 'ANSWER.txt', content: 'done\n' },
    { read: 'README.md' },
    { write: 'README.md', content: 'New.\n' },
    { shell: 'npm test' },
    { say: 'Done.' },
  ])
})

test('recreates binary files, executables and links, and runs no test script that is not there', async () => {
  const fixture = fixtureWith({ 'project/package.json': { scripts: {} }, 'key/reference/bin/run': '#!/bin/sh\n' })
  const reference = `${fixture.keyDir}/reference`
  fs.writeFileSync(`${reference}/it's.png`, Buffer.from([0x89, 0, 0xff]))
  fs.ensureSymlinkSync(`${reference}/bin/run`, `${reference}/links/run`)

  const cwd = temporaryFolder()
  for (const step of await stepsThatSolve(fixture)) {
    if (step.write) fs.outputFileSync(`${cwd}/${step.write}`, step.content)
    if (step.shell) execFileSync('sh', ['-c', step.shell], { cwd })
  }
  expect(await readTree(cwd)).toEqual(await readTree(reference))
})

test('says so when there is no reference solution', async () => {
  const fixture = fixtureWith({})
  fs.removeSync(fixture.keyDir)
  await expect(stepsThatSolve(fixture)).rejects.toThrow(/no solution to play in .*key\/reference/)
})
