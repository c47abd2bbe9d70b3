// A hunt that replays quickly: a kiosk of three pages, whose reproductions need no browser.
export const HUNT_ID = 'hunt-kiosk-till'

const SERVER = `import { createServer } from 'node:http'
const pages = {
  '/': () => '<title>Kiosk</title><h1>Welcome</h1><a href="/price">Price</a> <a href="/stock">Stock</a>',
  '/price': () => 'Two teas cost ' + (2 * 3),
  '/stock': () => 'In stock: ' + ['tea', 'cake'].length,
}
const server = createServer(({ url }, response) => {
  response.writeHead(pages[url] ? 200 : 404, { 'content-type': 'text/html' }).end(pages[url]?.())
}).listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port))
`

const APP = {
  'fixtures/apps/kiosk/app.json': { start: ['node', 'server.mjs'] },
  'fixtures/apps/kiosk/source/server.mjs': SERVER,
}

export const BUGS = {
  'price-added': { page: '/price', right: 'cost 6', find: '2 * 3', replace: '2 + 3', severity: 3 },
  'stock-undefined': { page: '/stock', right: 'stock: 2', find: '.length', replace: '.size', severity: 1 },
}

export function scriptThatExpects(...checks) {
  const lines = checks.map(
    ({ page, right }) => `  expect(await (await request.get('${page}')).text()).toContain('${right}')\n`,
  )
  return `import { expect, test } from '@playwright/test'\ntest('is right', async ({ request }) => {\n${lines.join('')}})\n`
}

export function reportOf(name) {
  return { name, summary: `About ${name}.`, expected: 'right', actual: 'wrong', reproSteps: ['Open the page.'] }
}

export function tinyHunt() {
  const task = `fixtures/tasks/${HUNT_ID}`
  const bugs = Object.entries(BUGS).flatMap(([id, bug]) => [
    [
      `${task}/key/bugs/${id}.json`,
      { title: id, edits: [{ file: 'server.mjs', find: bug.find, replace: bug.replace }] },
    ],
    [`${task}/key/reference/findings/${id}.json`, reportOf(id)],
    [`${task}/key/reference/findings/${id}.spec.ts`, scriptThatExpects(bug)],
  ])
  return {
    ...APP,
    [`evals/bug-finding/${HUNT_ID}.eval.ts`]: `import { evalTest, findsBugs } from 'vitest-qa-bench'
evalTest('${HUNT_ID}', async ({ agent, grade }) => {
  await agent.run()
  await grade(findsBugs())
})
`,
    [`${task}/fixture.json`]: {
      ...{ evalId: HUNT_ID, name: 'Kiosk', mode: 'hunt', task: 'Prices and stock.' },
      qaBench: { app: 'kiosk', hunt: { area: 'Till' } },
    },
    [`${task}/key/hunt.json`]: { groups: Object.entries(BUGS).map(([id, { severity }]) => ({ severity, bugs: [id] })) },
    ...Object.fromEntries(bugs),
  }
}

/** The same kiosk, with two areas of labels in the format of momentic-ai/qa-bench. */
export function tinyAreas() {
  const area = (name) => ({
    extends: '../..',
    runtimeEnvironment: { SHIFT: name.toLowerCase() },
    productArea: { name, scope: `The ${name}.`, entryPoints: [{ path: '/', directions: 'Look around.' }] },
  })
  const label = (name, severity) => ({ ...reportOf(name), severity })
  return {
    ...APP,
    'evals/areas.eval.ts': `import { evalsFrom } from 'vitest-qa-bench'\nevalsFrom('labels')\n`,
    'labels/kiosk/fixture.json': {
      ...{ port: 3000, username: 'clerk', password: 'made-up', testResponsiveness: true },
      runtimeEnvironment: { CURRENCY: 'EUR', SHIFT: 'none' },
    },
    'labels/kiosk/areas/till/fixture.json': area('Till'),
    'labels/kiosk/areas/till/ground-truth.json': {
      bugs: [label('The price is added', 3), label('The till crashes', 5)],
    },
    'labels/kiosk/areas/till/known-invalid.json': { bugs: [{ ...reportOf('No currency'), reason: 'It is meant so.' }] },
    'labels/kiosk/areas/shelf/fixture.json': area('Shelf'),
    'labels/kiosk/areas/shelf/ground-truth.json': { bugs: [label('The stock is undefined', 1)] },
  }
}
