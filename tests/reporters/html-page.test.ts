import { readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { pathToFileURL } from 'node:url'
import { chromium, expect } from '@playwright/test'
import { afterAll, beforeEach, onTestFinished, test } from 'vitest'
import { renderHtml } from '../../reporters/html/render.js'
import { findBrowsers } from '../../src/sandbox/browser.js'
import { caseFiles } from '../../src/store/run-folder.js'
import { needBrowser } from '../support/machine.js'
import { temporaryFolder } from '../support/project.js'
import { reportOf } from '../support/records.js'

let browser = null
beforeEach(async (context) => {
  needBrowser(context)
  browser ??= await chromium.launch({ executablePath: findBrowsers(process.env.PATH.split(':'), homedir())[0] })
})
afterAll(() => browser?.close())

/** Fails the test if the page logs, throws or asks for anything but itself. */
async function open(report, { files = {}, hash = '', ...options } = {}) {
  const dir = temporaryFolder(files)
  const file = `${dir}/report.html`
  writeFileSync(file, await renderHtml(report, ({ caseId }) => caseFiles(dir, caseId)))
  const page = await browser.newPage({ offline: true, ...options })
  const problems = []
  page.on('console', (message) => problems.push(message.text()))
  page.on('pageerror', (error) => problems.push(error.message))
  page.on('request', (request) => request.isNavigationRequest() || problems.push(request.url()))
  onTestFinished(async () => {
    await page.context().close()
    expect(problems).toEqual([])
  })
  await page.goto(pathToFileURL(file).href + hash)
  return { page, file, problems, dialog: page.getByRole('dialog') }
}

const ndjson = (...events) => events.map((event) => JSON.stringify(event)).join('\n')

function judgementWith(text) {
  const criterion = { kind: 'fail', criterion: text, verdict: 'met', quote: text, quoteFound: false, reason: text }
  return {
    ...{
      status: 'judged',
      canLift: true,
      weight: 1,
      criteria: [criterion],
      metricScores: {},
      provider: 'openai',
      model: 'the-judge',
    },
    ...{ promptHash: 'abc', inputTokens: 1200, outputTokens: null },
    cut: [{ section: 'diff', keptChars: 10, totalChars: 99 }],
  }
}

function twoAgents() {
  const scores = { strong: [1, 0.9, 0.8, 1, 0.9, 0.8], weak: [0.1, 0.2, 0, 0.3, 0, 0.75] }
  const trials = Object.entries(scores).flatMap(([agent, own]) =>
    own.map((score, at) => ({ agent, evalId: `eval-${at}`, score, tokens: 1000, costUsd: agent === 'weak' ? 2 : 1 })),
  )
  return reportOf([...trials, { agent: 'reference', evalId: 'eval-0', layer: 'deterministic-proxy' }], {
    labels: { 'eval-5': { capability: 'test-repair', difficulty: 'high' } },
    reproducibility: { sandbox: { kind: 'none', sealed: false, reason: 'no bubblewrap' } },
  })
}

/** How many of a chart's pixels have a colour. */
function inkOf(canvas, [red, green, blue]) {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d')
  copy.drawImage(canvas, 0, 0)
  const { data } = copy.getImageData(0, 0, canvas.width, canvas.height)
  return data.filter((value, at) => at % 4 === 0 && value === red && data[at + 1] === green && data[at + 2] === blue)
    .length
}

test('the first screen has the conclusion, caveats, gates and charts, for one layer at a time', async () => {
  const { page, file } = await open({
    ...twoAgents(),
    gates: [{ id: 'min', status: 'failed', message: 'weak is too low' }],
  })
  for (const text of ['strong leads weak, by more than chance', 'Unsealed run: no bubblewrap', 'weak is too low'])
    await expect(page.getByText(text)).toBeInViewport()
  const leaderboard = page.getByRole('img', { name: /strong: 90.0 \(80.6 to 99.4\); 2\s+weak: 22.5/ })
  await expect(leaderboard).toBeInViewport()
  expect(await leaderboard.evaluate(inkOf, [0x24, 0x56, 0xc9])).toBeGreaterThan(100)
  await page.getByRole('button', { name: 'Dark theme' }).click()
  expect(await leaderboard.evaluate(inkOf, [0x86, 0xad, 0xff])).toBeGreaterThan(100)
  await expect(
    page.getByRole('img', { name: /On the frontier: strong \(90.0 for \$1.00\)\. Behind it: weak/ }),
  ).toBeVisible()
  await page.getByRole('button', { name: 'Tokens' }).click()
  await expect(page.getByRole('heading', { name: 'Quality against tokens' })).toBeVisible()
  await page.getByRole('button', { name: 'Difficulty' }).click()
  await expect(page.locator('.heat td')).toHaveText([/^92.0.*n=5$/, /^12.0.*n=5$/, '80.0n=1', '75.0n=1'])
  await page.getByText('Measures', { exact: true }).click()
  await expect(page.getByRole('row', { name: 'strong QA 6 90.0 90.0 8.9 80.6 to 99.4' })).toBeVisible()

  await expect(page.locator('main')).not.toContainText('reference')
  await page.getByRole('button', { name: 'Calibration data' }).click()
  await expect(page.locator('main')).toContainText(/^Calibration data\..*reference scores 100.0 on 1 eval/)
  await expect(page.locator('main')).not.toContainText(/strong(?!er)/)
  expect(readFileSync(file, 'utf8')).toMatch(/chart\.js [\d.]+\s+The MIT License/)
})

test('the grid filters, and a trial opens and closes from the keyboard', async () => {
  const { page, dialog } = await open(twoAgents())
  const evals = page.locator('.grid tbody th')
  await page.getByLabel(/^Result\s*all/).selectOption('agents differ')
  await expect(evals).toHaveCount(5)
  await page.getByLabel(/^Result\s*all/).selectOption('pass')
  await page.getByLabel(/^Agent/).selectOption('weak')
  await expect(evals).toHaveText([/^eval-5/])
  await page.getByLabel(/^Agent/).selectOption('')
  await page.getByLabel(/^Capability/).selectOption('test-authoring')
  await page.getByLabel('Search').fill('EVAL-5')
  await expect(page.getByRole('status')).toHaveText('Evals: 0 of 6')
  await page.getByLabel('Search').fill('')

  await page.getByRole('link', { name: '100.0 1p/0f pass' }).first().focus()
  for (const key of ['ArrowLeft', 'ArrowDown', 'ArrowRight', 'Enter']) await page.keyboard.press(key)
  await expect(dialog.getByRole('heading', { name: 'eval-1/weak/r1' })).toBeFocused()
  await dialog.getByRole('link', { name: 'strong r1' }).click()
  await expect(page).toHaveURL(/#trial=eval-1\/strong\/r1$/)
  await page.goBack()
  await expect(dialog.getByRole('heading', { name: 'eval-1/weak/r1' })).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(page).toHaveURL(/report\.html$/)
  await expect(page.getByRole('link', { name: '20.0 0p/1f fail' })).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(dialog).toBeVisible()
})

test('a link opens a trial of a long run with all that explains its score, at phone width', async () => {
  const variants = [
    { kind: 'bug', id: 'a', title: 'rounds down', verdict: 'caught' },
    { kind: 'bug', id: 'b', title: 'expiry ignored', verdict: 'missed' },
  ]
  const trial = {
    ...{ evalId: 'last', score: 0.39, finalAnswer: 'All \u001b[31mdone\u202e', tokens: 1234 },
    judgement: judgementWith('Invents a cause'),
    checks: [{ id: 'tests-catch-bugs', score: 0.5, reason: 'caught 1/2', weight: 1, variants }],
    guards: [{ id: 'no-skips', cap: 0.39, tripped: true, reason: 'skipped a test' }],
  }
  const files = {
    'cases/case-111/prompt.md': 'Write tests.',
    'cases/case-111/changes.diff': '--- a/t.ts\n+++ b/t.ts\n@@ -1,1 +1,1 @@\n-old\n+new\n',
    'cases/case-111/events.ndjson': ndjson(
      { type: 'tool-call', id: '1', name: 'bash', kind: 'shell', input: {}, command: 'npm test' },
      { type: 'tool-result', id: '1', status: 'error', exitCode: 2, output: '1 failed' },
    ),
  }
  const report = reportOf([...Array.from({ length: 110 }, (_, at) => ({ evalId: `e${at}` })), trial])
  const viewport = { width: 360, height: 700 }
  const { page, dialog } = await open(report, { files, hash: '#trial=last/bot/r1', viewport, colorScheme: 'dark' })
  await dialog.getByText('What the agent was given').click()
  await dialog.getByText('npm test').click()
  for (const text of [
    ...['cap 39.0no-skipsskipped a test', 'caught 1/2', 'caughtrounds down', 'missedexpiry ignored', 'Costn/a'],
    ...[
      'quote not found',
      'saw 10 of 99 characters of diff',
      'the-judge (openai), prompt abc, 1.2k tokens in, n/a out',
    ],
    ...['Write tests.', 'All done\ufffd', 'exit 2', '1 failed', 'Used1,234'],
  ])
    await expect(dialog).toContainText(text)
  await expect(dialog.locator('.finding > .fail')).toHaveText(['cap 39.0', 'missed', 'met'])
  await expect(dialog.locator('.added, .removed')).toHaveText(['-old', '+new'])
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark')
  for (const part of [dialog, page.locator('html')]) expect(await part.evaluate((each) => each.scrollWidth)).toBe(360)

  await dialog.getByRole('button', { name: 'Close' }).click()
  await page.getByRole('button', { name: 'Show all 111 evals' }).click()
  await expect(page.locator('.grid a')).toHaveCount(111)
  await page.goto(`${page.url()}#trial=%zz`)
  await expect(dialog).toContainText('no such trial')
})

test('markup, formulas and odd names stay text', async () => {
  const text = '</script><!--<script><img src=x onerror="console.log(1)"><u>=SUM(A1)</u> &amp; $& #%'
  const trial = {
    ...{ agent: text, evalId: '__proto__', score: 0.5, reason: text, finalAnswer: text, changedFiles: [text] },
    ...{ judgement: judgementWith(text), checks: [{ id: text, score: 0.5, reason: text, weight: 1 }] },
  }
  const files = {
    'cases/case-001/prompt.md': text,
    'cases/case-001/changes.diff': text,
    'cases/case-001/events.ndjson': ndjson({ type: 'message', text }),
  }
  const others = [{ agent: 'constructor', evalId: 'toString' }, { agent: '__proto__' }]
  const report = {
    ...reportOf([trial, ...others], { runId: text }),
    gates: [{ id: 'a', status: 'note', message: text }],
  }
  const { page, dialog, problems } = await open(report, { files })
  await expect(page).toHaveTitle(`QA benchmark ${text}`)
  expect((await page.locator('.grid thead th').allTextContents()).sort()).toEqual([
    text,
    'Eval',
    '__proto__',
    'constructor',
  ])
  await page.getByRole('link', { name: '50.0' }).click()
  await dialog.getByText('What the agent was given').click()
  await expect(dialog.getByRole('heading', { level: 2 })).toHaveText(`__proto__/${text}/r1`)
  await expect(dialog.getByText(text, { exact: true })).toHaveCount(11)
  await expect(page.locator('img, u')).toHaveCount(0)

  // Should markup ever get in, the policy still refuses to run it.
  await expect(page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<u></u>'))).rejects.toThrow(
    'TrustedHTML',
  )
  await expect.poll(() => problems.length).toBe(1)
  problems.pop()
})

test('a run without any score says so, and draws no chart', async () => {
  const { page, dialog } = await open(reportOf([{ score: null, reason: 'The provider was down.' }]))
  await expect(page.getByRole('heading', { name: 'No trial has a score' })).toBeVisible()
  await expect(page.getByText('1 unscored of 1 trial')).toBeVisible()
  await expect(page.locator('canvas')).toHaveCount(0)
  await page.getByRole('link', { name: 'unscored' }).click()
  await expect(dialog).toContainText('Why there is no scoreThe provider was down.')
})
