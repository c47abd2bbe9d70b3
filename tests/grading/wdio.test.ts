import path from 'node:path'
import { expect, test } from 'vitest'
import { loadApp } from '../../src/apps/app.js'
import { runTests } from '../../src/grading/runners/run-tests.js'
import { readSourceTree } from '../../src/workspace/provision.js'
import { overlay } from '../../src/workspace/tree.js'
import { unsealedHost } from '../support/host.js'
import { checkout } from '../support/project.js'
import { treeOf } from './guards/evidence.js'

const template = await readSourceTree(`${checkout}/fixtures/templates/ferry-wdio`)
const app = await loadApp(`${checkout}/fixtures/apps/ferry`)

function run(spec) {
  const project = overlay(template, treeOf({ 'test/a.spec.js': spec }))
  return runTests(
    { runner: 'wdio', project, targets: [{ file: 'test/a.spec.js' }], app },
    {
      host: unsealedHost(),
      signal: new AbortController().signal,
      silenceLimitMs: 120_000,
      install: (cell) => cell.useModules(path.join(checkout, 'node_modules')),
    },
  )
}

test.concurrent('real WebdriverIO drives the simulated device, with imports as loose as its CLI allows', async () => {
  const outcome = await run(`import { resetApp } from '../support/app'
    it('scrolls, taps and restarts', async () => {
      await resetApp()
      await driver.swipe({ direction: 'up' })
      await $('android=new UiSelector().text("Wyre to Aldport")').tap()
      await expect($('#buy_total')).toHaveText('€7.60')
      await driver.relaunchActiveApp()
      await expect($('id=screen_title')).toHaveText('Routes')
    })
    it.skip('waits', () => {})`)
  expect(outcome).toEqual({ kind: 'passed', passed: 1, skipped: 1 })
})

test.concurrent('a failed hook is a failure, and comes with what the device lacked', async () => {
  expect(await run(`describe('a', () => { before(() => driver.fingerPrint(1)); it('b', () => {}) })`)).toMatchObject({
    kind: 'failed',
    failure: { file: 'test/a.spec.js', message: expect.stringContaining('The simulated device lacks') },
    gaps: ['the command mobile: fingerprint'],
  })
})

test.concurrent('a spec that ends its worker has not passed', async () => {
  expect(await run(`it('a', () => {}); it('b', () => process.exit(0))`)).toMatchObject({ kind: 'crashed' })
})
