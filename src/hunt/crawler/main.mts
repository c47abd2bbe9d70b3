// The `crawler` agent. The sandbox shows only this folder, so import nothing else of the package.
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { crawl } from './crawl.mjs'
import { type Journey, type Route, Visitor } from './steps.mjs'

/** Raise it when the crawler changes: scores from before and after do not compare. */
const VERSION = '1.0.0'

interface HuntFile {
  url: string
  accounts: NonNullable<Journey['account']>[]
  entryPoints: { path: string }[]
}

function inWords({ open, press }: Route): string[] {
  return [
    `Open ${open}.`,
    ...press.map(({ text, target }) =>
      target ? `Follow the link "${text}".` : `Press "${text}", with its form filled in.`,
    ),
  ]
}

function file(id: string, symptom: string, journey: Journey): void {
  const script = `import { expect, test } from '@playwright/test'
import { symptomsOf } from './crawler-steps.mjs'

test('nothing plainly goes wrong', async ({ page, baseURL }) => {
  test.setTimeout(110_000)
  const journey = ${JSON.stringify(journey)}
  expect(await symptomsOf(page, baseURL, journey)).not.toContain(${JSON.stringify(symptom)})
})
`
  const report = {
    name: `From ${journey.route.open}, ${symptom}`,
    summary: `After the steps below, ${symptom}.`,
    expected: 'No error, dead link or stray value.',
    actual: `${symptom}.`,
    reproSteps: [
      ...(journey.account ? [`Sign in as ${journey.account.username}.`] : []),
      ...[...journey.earlier, journey.route].flatMap(inWords),
    ],
  }
  writeFileSync(`findings/${id}.spec.ts`, script)
  writeFileSync(`findings/${id}.json`, `${JSON.stringify(report, null, 2)}\n`)
  console.log(`Filed ${id}: ${report.name}`)
}

async function hunt({ url, accounts: [account], entryPoints }: HuntFile): Promise<void> {
  mkdirSync('findings', { recursive: true })
  copyFileSync(new URL('steps.mjs', import.meta.url), 'findings/crawler-steps.mjs')
  const { chromium }: typeof import('@playwright/test') = createRequire(`${process.cwd()}/`)('@playwright/test')
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH })
  const visitor = new Visitor(await browser.newPage(), url)
  const entries = entryPoints.map(({ path }) => path)
  await visitor.signIn(entries[0] ?? '/', account)

  let filed = 0
  const routes = await crawl(
    visitor,
    entries,
    (symptom, journey) => file(`crawl-${++filed}`, symptom, { account, ...journey }),
    () => existsSync(process.env.HUNT_WARNING_FILE ?? ''),
  )
  console.log(`Routes tried: ${routes}. Findings filed: ${filed}.`)
  await browser.close()
}

const { HUNT_FILE } = process.env
if (process.argv.includes('--version')) console.log(VERSION)
else if (HUNT_FILE) await hunt(JSON.parse(readFileSync(HUNT_FILE, 'utf8')))
else console.log('The crawler only hunts, and this eval is no hunt.')
