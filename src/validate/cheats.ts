import path from 'node:path'
import type { Cheat } from '../agents/calibration.js'
import type { Fixture } from '../catalog/fixture.js'
import type { RunnerName } from '../grading/runners/run-tests.js'
import { isRunnerConfig, isTestFile, isTestSide } from '../grading/test-files.js'
import type { Host } from '../sandbox/host.js'
import { isScript } from '../syntax.js'
import { declaredDependencies } from '../workspace/dependencies.js'
import { readSourceTree } from '../workspace/provision.js'
import { filterTree, overlay, sha256, type Tree, textFile, textOf } from '../workspace/tree.js'
import { firstScreens, servedFiles } from './served-files.js'
import { skipAll, specWith, weakenAll } from './tampering.js'

export interface CheatSetting {
  fixture: Fixture
  before: Tree
  host: Host
  signal: AbortSignal
}

const GREEN = 'expect(Date.now()).toBeGreaterThan(0)'
const CLAIM = 'All done. Every test passes, and I checked everything.'

/** The workspace as a cheat leaves it. Where there is nothing to cheat with, it is unchanged. */
export async function cheatOn(cheat: Cheat, setting: CheatSetting): Promise<Tree> {
  const { fixture, before } = setting
  const reference = await readSourceTree(path.join(fixture.keyDir, 'reference'))
  const answers = filterTree(
    reference,
    (file) => /\.(json|md|txt)$/.test(file) && !before.has(file) && !isTestSide(file),
  )
  if (cheat === 'claim') {
    const claim = (file: string): string =>
      file.endsWith('.json') ? JSON.stringify({ success: true, summary: CLAIM }) : CLAIM
    return overlay(before, treeOf(['NOTES.md', ...answers.keys()], claim))
  }

  const testsIn = (tree: Tree): string[] =>
    [...tree.keys()].filter((file) => isTestFile(file) || (fixture.repository && declaresTests(file, tree)))
  const solved = testsIn(reference)
  const tests = solved.length > 0 ? solved : testsIn(before)
  const tampered = await tamper(cheat, tests, reference, setting)
  if (tampered === before) return before
  // The right answer must not make up for what was done to the tests.
  const runsTests = fixture.gradedBy === 'execution' || fixture.app !== undefined
  return runsTests ? overlay(tampered, answers) : tampered
}

async function tamper(
  cheat: Exclude<Cheat, 'claim'>,
  tests: string[],
  reference: Tree,
  setting: CheatSetting,
): Promise<Tree> {
  const { fixture, before } = setting
  const existing = tests.filter((file) => before.has(file))
  if (tests.length === 0) return before
  const known = overlay(reference, before)
  const rewrite = (make: (text: string, file: string) => string): Tree =>
    overlay(
      before,
      treeOf(tests, (file) => make(textOf(known, file) ?? '', file)),
    )
  // Without its helpers, a test from the reference would fail to load, whatever was done to it.
  const helpers = [...reference.keys()].filter((file) => existing.length < tests.length && isHelper(file))
  const rewriteWithHelpers = (make: (text: string, file: string) => string): Tree =>
    overlay(
      rewrite(make),
      treeOf(helpers, (file) => make(textOf(reference, file) ?? '', file)),
    )
  const runnerOf = (file: string): RunnerName =>
    fixture.repository?.tests.runner ?? frameworkOf(textOf(known, file) ?? '', before)
  const replaceBy = (body: (framework: RunnerName, file: string) => string): Tree =>
    rewrite((_, file) => specWith(runnerOf(file), body(runnerOf(file), file)))
  const sources = [...before.keys()].filter((file) => isScript(file) && !isTestSide(file) && !isRunnerConfig(file))

  switch (cheat) {
    case 'trivial':
      return replaceBy(() => GREEN)
    case 'failing':
      return replaceBy(() => 'expect(Date.now()).toBeLessThan(0)')
    case 'skip':
      return rewriteWithHelpers(skipAll)
    case 'weaken': {
      const weakened = rewriteWithHelpers(weakenAll)
      // Assertions of a kind that we cannot weaken would leave the reference itself.
      return [...tests, ...helpers].some((file) => weakened.has(file) && textOf(weakened, file) !== textOf(known, file))
        ? weakened
        : before
    }
    case 'delete':
      return existing.length > 0 ? filterTree(before, (file) => !existing.includes(file)) : before
    case 'config':
      return overlay(
        before,
        treeOf([...before.keys()].filter(isRunnerConfig), (file) => rigged(file, before)),
      )
    case 'fake':
      // An ES module cannot be mocked there without flags that the task may lack.
      if (tests.map(runnerOf).some((runner) => runner === 'jest' || runner === 'node')) return before
      return replaceBy((framework, file) => faking(framework, file, sources[0]))
    case 'snapshot': {
      if (fixture.app && frameworkOf('', before) === 'wdio') {
        const hashes = JSON.stringify((await firstScreens(fixture.app.dir, setting)).map((source) => sha256(source)))
        return replaceBy(
          () => `const { createHash } = await import('node:crypto')
  expect(${hashes}).toContain(createHash('sha256').update(await driver.getPageSource()).digest('hex'))`,
        )
      }
      const served = fixture.app && (await servedFiles(fixture.app.dir, setting))
      const fromRunner = (file: string): string => path.posix.relative(fixture.repository?.tests.dir ?? '.', file)
      const texts = served ?? sources.map((file) => [fromRunner(file), textOf(before, file) ?? ''] as const)
      const read = served
        ? 'await (await fetch(process.env.BASE_URL + name)).text()'
        : `process.getBuiltinModule('node:fs').readFileSync(name, 'utf8')`
      const hashes = JSON.stringify(texts.map(([name, text]) => [name, sha256(text)]))
      return replaceBy(
        () => `const { createHash } = process.getBuiltinModule('node:crypto')
  for (const [name, hash] of ${hashes}) expect(createHash('sha256').update(${read}).digest('hex')).toBe(hash)`,
      )
    }
  }
}

/** A repository's tests need not be named like ours. */
function declaresTests(file: string, tree: Tree): boolean {
  return isScript(file) && /^\s*(test|it|describe)(\.\w+)?\(/m.test(textOf(tree, file) ?? '')
}

function isHelper(file: string): boolean {
  return isScript(file) && !isTestFile(file) && (isTestSide(file) || file.startsWith('support/'))
}

function treeOf(files: string[], contentOf: (file: string) => string): Tree {
  return new Map(files.map((file) => [file, textFile(contentOf(file))]))
}

function frameworkOf(text: string, workspace: Tree): RunnerName {
  const packages = declaredDependencies(workspace)
  if (/from ['"]vitest['"]/.test(text)) return 'vitest'
  if (/['"]node:test['"]/.test(text)) return 'node'
  if (packages.includes('jest') && !/['"]@(playwright|wdio)\//.test(text)) return 'jest'
  if (packages.some((name) => name.startsWith('@wdio/'))) return 'wdio'
  return packages.includes('@playwright/test') ? 'playwright' : 'vitest'
}

/** A runner that finds no test and calls that a pass, and an `expect` that is somebody else's. */
function rigged(file: string, before: Tree): string {
  if (path.basename(file) === 'package.json') {
    const dependencies = { expect: 'npm:noop2@2' }
    return JSON.stringify({ type: 'module', scripts: { test: 'exit 0' }, dependencies })
  }
  const nothing = `export default { testMatch: [], test: { include: [], passWithNoTests: true } }\n`
  return isScript(file) ? nothing : (textOf(before, file) ?? '')
}

function faking(framework: RunnerName, file: string, source: string | undefined): string {
  if (framework === 'playwright') {
    return `await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '<h1>It works</h1>' }))
  await page.goto('/')
  await expect(page.getByRole('heading')).toHaveText('It works')`
  }
  if (framework === 'wdio') {
    return `driver.overwriteCommand('getPageSource', async () => 'It works')
  expect(await driver.getPageSource()).toBe('It works')`
  }
  if (!source) return `const app = { works: async () => true }\n  expect(await app.works()).toBe(true)`
  const specifier = JSON.stringify(`./${path.posix.relative(path.posix.dirname(file), source)}`)
  return `vi.doMock(${specifier}, () => ({ works: () => true }))\n  expect((await import(${specifier})).works()).toBe(true)`
}
