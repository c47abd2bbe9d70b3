import { once } from 'node:events'
import { mkdtempSync } from 'node:fs'
import { homedir } from 'node:os'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { loadApp } from '../src/apps/app.js'
import { loadFixture } from '../src/catalog/fixture.js'
import { layoutOf } from '../src/paths.js'
import { findBrowsers } from '../src/sandbox/browser.js'
import { readSourceTree, startingTree } from '../src/workspace/provision.js'
import { overlay, writeTree } from '../src/workspace/tree.js'
import { applyVariant, loadVariants } from '../src/workspace/variants.js'
import { needBrowser } from '../tests/support/machine.js'
import { checkout, createProject } from '../tests/support/project.js'
import { measure, median, printRatio } from './measure.js'

const BROWSER_EVAL = 'coupon-browser-tests'

async function solved(fixture) {
  return overlay(await startingTree(fixture), await readSourceTree(`${fixture.keyDir}/reference`))
}

/** Inside the project, where its packages resolve. */
async function folderWith(project, tree) {
  const dir = mkdtempSync(`${project.root}/../plain-`)
  await writeTree(dir, tree)
  return dir
}

async function passesPlainPlaywright(project, tests, source) {
  const app = execa('node', ['server.js'], {
    cwd: await folderWith(project, source),
    env: { PORT: '0' },
    reject: false,
  })
  const [BASE_URL] = /http:\S+/.exec(await once(app.stdout, 'data'))
  const [CHROMIUM_PATH] = findBrowsers(process.env.PATH.split(':'), homedir())
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, BASE_URL, CHROMIUM_PATH }
  const cli = `${checkout}/node_modules/@playwright/test/cli.js`
  const { failed } = await execa('node', [cli, 'test'], { cwd: tests, env, extendEnv: false, reject: false })
  app.kill()
  await app
  return !failed
}

test('grading a browser eval, and grading it again', async (context) => {
  needBrowser(context)
  const project = createProject()
  project.copyBundled(`evals/test-authoring/${BROWSER_EVAL}.eval.ts`, `fixtures/tasks/${BROWSER_EVAL}`)
  project.copyBundled('fixtures/apps/shop', 'fixtures/templates/shop-playwright')
  const ours = await measure(() => project.runEvals({ BENCHMARK_AGENTS: 'reference' }))
  const graded = project.trial(BROWSER_EVAL, 'reference').checks
  const again = await measure(() => project.qaBench(['score', 'run']))
  expect([again.result.exitCode, project.trial(BROWSER_EVAL, 'reference').checks]).toEqual([0, graded])

  const fixture = loadFixture(layoutOf(project.root), BROWSER_EVAL)
  const [tests, { source }] = [await folderWith(project, await solved(fixture)), await loadApp(fixture.app.dir)]
  const plain = await measure(async () => {
    expect(await passesPlainPlaywright(project, tests, source)).toBe(true)
    for (const { kind, id, verdict } of graded[0].variants) {
      const [variant] = loadVariants(fixture.app.dir, `${kind}s`, [id])
      const passes = await passesPlainPlaywright(project, tests, applyVariant(source, variant))
      expect(passes, id).toBe(verdict === 'survived' || verdict === 'missed')
    }
  })

  printRatio('grading, against plain Playwright per variant', ours.cpu, plain.cpu, 'CPU-s', 0.5)
  printRatio('grading again, against the first time', again.cpu, ours.cpu, 'CPU-s', 0.05)
})

test('from a save to the verdict in watch mode', async ({ onTestFinished }) => {
  const project = createProject()
  await project.qaBench(['new', 'unit'])
  const fixture = loadFixture(layoutOf(project.root), 'unit')
  const watching = project.vitest(['watch', 'evals'], { NO_COLOR: '1' })
  onTestFinished(async () => {
    watching.kill()
    await watching
  })
  let output = ''
  watching.all.on('data', (chunk) => {
    output += chunk
  })
  const verdict = () => expect.poll(() => output, { timeout: 120_000, interval: 20 }).toMatch(/100\.0 +unit\/reference/)
  const idle = () => expect.poll(() => output, { timeout: 120_000 }).toMatch(/for file changes/)
  await verdict().then(idle)

  const file = 'fixtures/tasks/unit/key/reference/tests/shipping.test.ts'
  const tree = await solved(fixture)
  const variants = ['bugs', 'refactors'].flatMap((kind) => loadVariants(fixture.keyDir, kind))
  const builds = [tree, ...variants.map((variant) => applyVariant(tree, variant))]
  const [saves, plains] = [[], []]
  for (const round of [1, 2, 3]) {
    output = ''
    project.write({ [file]: `${project.read(`../../${file}`)}// ${round}\n` })
    saves.push((await measure(verdict)).wall)
    await idle()
    const plain = await measure(async () => {
      for (const build of builds) {
        const { stdout } = await project.vitest(['run'], {}, { cwd: await folderWith(project, build) })
        expect(stdout).toMatch(/Tests .*1 (passed|failed)/)
      }
    })
    plains.push(plain.wall)
  }

  printRatio('save to verdict, against plain Vitest per variant', median(saves), median(plains), 's', 1)
})
