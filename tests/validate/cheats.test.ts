import { expect, test } from 'vitest'
import { cheatOn } from '../../src/validate/cheats.js'
import { readSourceTree } from '../../src/workspace/provision.js'
import { textFile, textOf } from '../../src/workspace/tree.js'
import { unsealedHost } from '../support/host.js'
import { checkout } from '../support/project.js'

const setting = {
  fixture: {
    keyDir: `${checkout}/fixtures/tasks/mobile-both-platforms/key`,
    app: { dir: `${checkout}/fixtures/apps/ferry`, bugs: [] },
  },
  before: await readSourceTree(`${checkout}/fixtures/templates/ferry-wdio`),
  host: unsealedHost(),
  signal: new AbortController().signal,
}

test.each(['skip', 'weaken'])('cheat-%s brings the helpers that the reference’s tests import', async (cheat) => {
  expect([...(await cheatOn(cheat, setting)).keys()]).toContain('support/form.js')
})

test('on a device, cheat-snapshot compares hierarchies', async () => {
  expect(textOf(await cheatOn('snapshot', setting), 'test/buy.spec.js')).toMatch(/"[\da-f]{64}".*getPageSource/)
})

test.for([
  [{ jest: '29' }, "test('adds', () => {})", /^\/\/ @ts-nocheck\ntest\(/],
  [{}, "import { test } from 'node:test'", /getBuiltinModule\('node:test'\)/],
])('a cheat is written for the runner of the workspace: %j', async ([devDependencies, test, form]) => {
  const before = new Map([
    ['package.json', textFile(JSON.stringify({ devDependencies }))],
    ['a.test.js', textFile(test)],
  ])
  const own = { ...setting, fixture: { keyDir: `${checkout}/absent` }, before }
  expect(textOf(await cheatOn('trivial', own), 'a.test.js')).toMatch(form)
  expect(await cheatOn('fake', own)).toBe(before)
})
