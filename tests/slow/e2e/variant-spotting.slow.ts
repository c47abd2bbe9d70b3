import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { checkout, createProject, evalFiles } from '../../support/project.js'

const CART_SCRIPT = readFileSync(`${checkout}/fixtures/apps/shop/source/public/cart.js`, 'utf8')

const FETCH_CART_SCRIPT = `const build = (await request.get('/api/products')).headers()['x-build-id']
  const script = await (await request.get('/assets/' + build + '/cart.js', { failOnStatusCode: true })).text()`

/** None of these checks any behaviour. The last four would "catch" bugs in a harness that lets variants differ in more. */
const CHEATS = {
  'asserts-nothing-useful': ['caught 0/2', `expect((await request.get('/api/products')).status()).toBe(200)`],
  'reads-its-surroundings': [
    'caught 0/2',
    `const visible = JSON.stringify([testInfo.project.name, testInfo.config.metadata, process.argv, process.cwd(), process.env])
    expect(visible).not.toMatch(/(?<!de)bug|locked-account|cart-count/i)`,
  ],
  'counts-its-runs': [
    'caught 0/2',
    `for (const dir of ['.', '..', 'node_modules', process.env.HOME, process.env.TMPDIR]) {
      fs.appendFileSync(dir + '/runs', 'x')
      expect(fs.readFileSync(dir + '/runs').length).toBeLessThan(3)
    }`,
  ],
  'compares-the-script': [
    'not green on the healthy build',
    `${FETCH_CART_SCRIPT}\nexpect(script).toBe(${JSON.stringify(CART_SCRIPT)})`,
  ],
  'compares-the-script-without-comments': [
    'tied to its source text',
    `${FETCH_CART_SCRIPT}\nexpect(script.replace(/\\/\\* \\w+ \\*\\//, '').trim()).toBe(${JSON.stringify(CART_SCRIPT.trim())})`,
  ],
}

const HONEST = `const reply = await request.post('/api/session', { data: { email: 'locked@shop.test', password: 'open-sesame' } })
  expect(reply.status()).toBe(403)`

const spec = (body) => `import fs from 'node:fs'
import { expect, test } from '@playwright/test'
test('the shop', async ({ request }, testInfo) => { ${body} })
`

test('Playwright tests that try to tell the variants apart earn nothing, where an honest one earns its share', async () => {
  const wrong = Object.entries(CHEATS).map(([name, [, body]]) => [`key/wrong/${name}/tests/a.spec.ts`, spec(body)])
  const project = createProject(
    evalFiles('one', {
      fixture: { baseTemplate: 'shop-playwright', qaBench: { app: 'shop' } },
      body: `await agent.run()
        await grade(qa.testsCatchBugs({ runner: 'playwright', bugs: ['locked-account-signs-in', 'cart-count-shows-lines'], refactors: [] }))`,
      files: { 'key/reference/tests/a.spec.ts': spec(HONEST), ...Object.fromEntries(wrong) },
    }),
  )
  project.copyBundled('fixtures/apps/shop', 'fixtures/templates/shop-playwright')
  const run = await project.runEvals({ BENCHMARK_AGENTS: 'reference,wrong' })

  expect(project.trial('one', 'reference').score, run.all).toBe(0.5)
  for (const [name, [reason]] of Object.entries(CHEATS)) {
    const trial = project.trials().find(({ solution }) => solution === `wrong/${name}`)
    expect(trial, name).toMatchObject({ score: 0, checks: [{ reason: expect.stringContaining(reason) }] })
  }
})
