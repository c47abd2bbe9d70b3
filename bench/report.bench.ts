import { statSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { pathToFileURL } from 'node:url'
import { chromium } from '@playwright/test'
import { Bench } from 'tinybench'
import { expect, test } from 'vitest'
import { renderHtml } from '../reporters/html/render.js'
import { findBrowsers } from '../src/sandbox/browser.js'
import { caseFiles } from '../src/store/run-folder.js'
import { needBrowser } from '../tests/support/machine.js'
import { temporaryFolder } from '../tests/support/project.js'
import { madeUpRun } from './made-up-run.js'

const SAMPLES = 5

async function measure(name, work, hooks = {}) {
  const bench = new Bench({ iterations: SAMPLES, time: 0, throws: true }).add(name, work, hooks)
  const [{ result }] = await bench.run()
  const times = result.samples.toSorted((a, b) => a - b).map(Math.round)
  console.log(`  ${name}: median ${times[times.length >> 1]} ms (${times[0]} to ${times.at(-1)})`)
}

const painted = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))

test.for([
  { evals: 10, repetitions: 1 },
  { evals: 100, repetitions: 5 },
])('report.html for $evals evals × 4 agents × $repetitions', async (size, context) => {
  needBrowser(context)
  const runDir = temporaryFolder()
  const file = `${runDir}/report.html`
  const report = madeUpRun(runDir, size)
  console.log(`${size.evals * 4 * size.repetitions} trials`)
  await measure('write', async () =>
    writeFileSync(file, await renderHtml(report, ({ caseId }) => caseFiles(runDir, caseId))),
  )
  console.log(`  size: ${(statSync(file).size / 1e6).toFixed(2)} MB`)

  const browser = await chromium.launch({ executablePath: findBrowsers(process.env.PATH.split(':'), homedir())[0] })
  context.onTestFinished(() => browser.close())
  let page = await browser.newPage()
  const load = async () => {
    await page.goto(pathToFileURL(file).href)
    await page.evaluate(painted)
  }
  const freshPage = async () => {
    await page.context().close()
    page = await browser.newPage()
  }
  await measure('open', load, { beforeEach: freshPage })
  expect(await page.locator('.grid a').count()).toBe(size.evals * 4)

  const openTrial = async () => {
    await page.locator('.grid a').last().dispatchEvent('click')
    await page.waitForFunction(() => document.querySelector('dialog[open] .timeline'))
    await page.evaluate(painted)
  }
  await measure('open a trial', openTrial, { beforeEach: () => freshPage().then(load) })
})
