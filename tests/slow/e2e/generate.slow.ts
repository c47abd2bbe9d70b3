import path from 'node:path'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { hashTree, readTree } from '../../../src/workspace/tree.js'
import { createProject, temporaryFolder } from '../../support/project.js'
import { garageCommits, install, repositoryWith } from '../../support/repository.js'

test('a package of a monorepo gives an eval of each kind, which tell half a job from a whole one', async () => {
  const [start, fix] = garageCommits('node', 'packages/garage')
  const fee = 'packages/garage/src/fee.js'
  start[1]['packages/garage/package.json'].dependencies = { tariff: '*' }
  start[1][fee] = `const { HOURLY } = require('tariff')\n${start[1][fee].replace('200', 'HOURLY')}`
  const sibling = { 'packages/tariff/package.json': {}, 'packages/tariff/index.js': 'exports.HOURLY = 200\n' }
  const repository = repositoryWith(
    ['Add a tariff', { ...sibling, '.gitignore': 'node_modules', '.env': 'A=1' }],
    start,
    fix,
  )
  install(repository, 'tariff', path.join(repository, 'packages/tariff'))
  const untouched = hashTree(await readTree(repository))
  const project = createProject()

  const generated = await project.qaBench(['generate', path.join(repository, 'packages/garage'), '--count', '3'])
  expect(generated.exitCode, generated.all).toBe(0)
  expect(generated.stdout).toMatch(/authoring: 1 kept.*root-cause: 1 kept.*regression: 1 kept/s)
  expect(hashTree(await readTree(repository))).toBe(untouched)
  expect(fs.readdirSync(path.join(project.root, 'fixtures/templates'))).toHaveLength(1)

  const id = /garage-tests-\S+/.exec(generated.stdout)[0]
  const dir = path.join(temporaryFolder(), 'work')
  await project.qaBench(['prepare', id, dir])
  expect(fs.readdirSync(dir).sort()).toEqual(['.gitignore', '.qa-bench', 'node_modules', 'packages'])
  const tests = 'packages/garage/test/fee.test.js'
  expect(fs.existsSync(path.join(dir, tests))).toBe(false)
  fs.outputFileSync(path.join(dir, tests), start[1][tests].split("test('case 5'")[0])
  const { score } = JSON.parse((await project.qaBench(['grade', id, dir, '--json'])).stdout)
  expect(score).toBeGreaterThan(0)
  expect(score).toBeLessThan(1)
})
