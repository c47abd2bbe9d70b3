import { execFileSync } from 'node:child_process'
import { readdirSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { copyDependencies } from '../../src/workspace/dependencies.js'
import { temporaryFolder } from '../support/project.js'

const pkg = (dir, version, needs = []) => ({
  [`${dir}/package.json`]: { dependencies: Object.fromEntries(needs.map((name) => [name, '*'])) },
  [`${dir}/index.js`]: `module.exports = ['${version}', ${needs.map((name) => `require('${name}')`)}].join(' ')`,
})

test('a copy resolves the same versions as the install, and holds nothing else', async () => {
  const root = temporaryFolder({
    ...pkg('node_modules/a', 'a1', ['shared', 'b']),
    ...pkg('node_modules/a/node_modules/shared', 'shared2'),
    ...pkg('node_modules/b', 'b1', ['shared']),
    ...pkg('node_modules/shared', 'shared1'),
    ...pkg('node_modules/unrelated', 'u1'),
  })
  const copy = `${temporaryFolder()}/copy`
  await copyDependencies(['a', 'not-installed'], root, copy)
  rmSync(`${root}/node_modules`, { recursive: true })

  expect(execFileSync(process.execPath, ['-p', `require('a')`], { cwd: copy, encoding: 'utf8' })).toBe(
    'a1 shared2 b1 shared1\n',
  )
  expect(readdirSync(`${copy}/node_modules`)).toEqual(['.bin', 'a', 'b', 'shared'])
})
