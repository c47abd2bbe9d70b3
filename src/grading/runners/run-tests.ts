import { copyFile, writeFile } from 'node:fs/promises'
import path from 'node:path'
import type { AppBuild } from '../../apps/app.js'
import { withDisguise } from '../../apps/disguise.js'
import { startRelay } from '../../apps/relay.js'
import { type RunningApp, withApp } from '../../apps/start.js'
import type { TestSetup } from '../../catalog/repository.js'
import { compiledScript } from '../../paths.js'
import { Cell } from '../../sandbox/cell.js'
import { withRoomIn } from '../../sandbox/disk.js'
import type { Host } from '../../sandbox/host.js'
import { launch, tailOf } from '../../sandbox/launch.js'
import { isScript } from '../../syntax.js'
import { overlay, type Tree, textFile, textOf, writeTree } from '../../workspace/tree.js'
import { type Driver, nodeCommand, type TestTarget } from './driver.js'
import { jestDriver } from './jest.js'
import { nodeDriver } from './node.js'
import { outcomeOf, readEvents, type TestOutcome } from './outcome.js'
import { playwrightDriver } from './playwright.js'
import type { TransformCache } from './transform-cache.js'
import { vitestDriver } from './vitest.js'
import { wdioDriver } from './wdio.js'

export type { TestOutcome }

export const DRIVERS = {
  vitest: vitestDriver,
  playwright: playwrightDriver,
  wdio: wdioDriver,
  jest: jestDriver,
  node: nodeDriver,
} satisfies Record<string, Driver>

export type RunnerName = keyof typeof DRIVERS

export interface TestRun {
  runner: RunnerName
  project: Tree
  targets: TestTarget[]
  app?: AppBuild
  setup?: TestSetup
  /** Serves the app so that no copy of a whole page or response equals it. */
  isDisguised?: boolean
  /** In these files, an address on loopback is the app's at some earlier time, and becomes its present one. */
  namesApp?(file: string): boolean
  /** For a run without an app whose outcome is no grade. */
  cache?: TransformCache
}

export interface RunnerContext {
  host: Host
  signal: AbortSignal
  /** How long a runner may go without finishing a test. */
  silenceLimitMs: number
  /** Gives the cell its packages. */
  install(cell: Cell, runnerPackage: string): Promise<void>
}

/** Each sealed run has a network of its own, so every variant's app can be at the same address. */
const SEALED_APP_PORT = 4173
const SEALED_APP_URL = `http://127.0.0.1:${SEALED_APP_PORT}`
const LOOPBACK_ADDRESS = /http:\/\/(127\.0\.0\.1|localhost):\d+/g

/** A whole run may take this many times the silence limit. */
const TOTAL_LIMIT_FACTOR = 10

export function testVariables(host: Host, appUrl: string | undefined): Record<string, string> {
  return { ...(appUrl && { BASE_URL: appUrl }), ...(host.browserPath && { CHROMIUM_PATH: host.browserPath }) }
}

/** Runs tests in a fresh cell, against a fresh app. Nothing is left that the next run could read. */
export async function runTests(run: TestRun, context: RunnerContext): Promise<TestOutcome> {
  if (run.targets.length === 0) return { kind: 'empty' }
  const { host, signal } = context
  const cell = await Cell.create(host)
  try {
    if (!run.app) {
      const outcome = await observe(cell, await furnish(cell, run, context), undefined, context)
      if (outcome.kind === 'passed') await run.cache?.takeFrom(cell)
      return outcome
    }
    const runOn = async (app: RunningApp): Promise<TestOutcome> => {
      const project = withAddress(run, host.seal.kind === 'none' ? app.url : SEALED_APP_URL)
      const outcome = await observeWithApp(cell, await furnish(cell, { ...run, project }, context), app, context)
      return app.gaps.size > 0 ? { ...outcome, gaps: [...app.gaps] } : outcome
    }
    return await withApp(host, run.app, signal, (app) => (run.isDisguised ? withDisguise(app, runOn) : runOn(app)))
  } finally {
    await cell.remove()
  }
}

function withAddress({ project, namesApp }: TestRun, url: string): Tree {
  const moved = [...project.keys()]
    .filter((file) => isScript(file) && namesApp?.(file))
    .map((file) => [file, textFile((textOf(project, file) ?? '').replace(LOOPBACK_ADDRESS, url))] as const)
  return overlay(project, new Map(moved))
}

async function furnish(cell: Cell, run: TestRun, context: RunnerContext): Promise<string[]> {
  const { runner, project, targets, setup } = run
  const driver = DRIVERS[runner]
  await cell.makeFolders('task')
  await writeFile(cell.outside('task', 'package.json'), '{ "type": "module" }\n')
  const own = [driver.reporterScript, ...(driver.otherScripts ?? [])].map((name) => `grading/runners/${name}`)
  for (const script of [...own, 'apps/relay.js', 'apps/relay-entry.js']) {
    await copyFile(compiledScript(script), cell.outside('task', path.basename(script)))
  }
  const reporter = cell.inside('task', driver.reporterScript)
  const prepared = driver.prepare({ cell, project, targets, setup, reporter, cacheDir: await run.cache?.lendTo(cell) })
  const ours = new Map(Object.entries(prepared.files).map(([file, text]) => [file, textFile(text)]))
  await writeTree(cell.outside('project'), overlay(project, ours))
  await context.install(cell, driver.packageName)
  return nodeCommand(cell, setup, prepared.arguments)
}

async function observeWithApp(
  cell: Cell,
  command: string[],
  app: RunningApp,
  context: RunnerContext,
): Promise<TestOutcome> {
  if (cell.host.seal.kind === 'none') return observe(cell, command, app.url, context)
  const stopRelay = await startRelay({ path: cell.outside('task', 'app') }, { host: '127.0.0.1', port: app.port })
  const relay = [
    process.execPath,
    cell.inside('task', 'relay-entry.js'),
    String(SEALED_APP_PORT),
    cell.inside('task', 'app'),
  ]
  try {
    return await observe(cell, [...relay, ...command], SEALED_APP_URL, context)
  } finally {
    stopRelay()
  }
}

async function observe(
  cell: Cell,
  command: string[],
  appUrl: string | undefined,
  context: RunnerContext,
): Promise<TestOutcome> {
  const { signal, silenceLimitMs } = context
  const runner = await launch(cell, {
    command,
    variables: { ...testVariables(cell.host, appUrl), CI: 'true' },
    readable: [],
    network: 'none',
    deadlineMs: silenceLimitMs * TOTAL_LIMIT_FACTOR,
    signal,
  })
  const silence = setTimeout(runner.stop, silenceLimitMs)
  runner.stdout.resume()
  const [ending, events, errors] = await withRoomIn(cell.host.scratchDir, () =>
    Promise.all([runner.ended, readEvents(runner.report, () => silence.refresh()), tailOf(runner.stderr)]),
  ).finally(() => clearTimeout(silence))
  signal.throwIfAborted()

  const outcome = outcomeOf(events, errors)
  if (outcome.kind === 'not-started') return outcome
  if (outcome.kind !== 'failed') return ending.kind === 'exited' ? outcome : { kind: 'hung' }
  const root = `${cell.inside('project')}${path.sep}`
  const { file, message } = outcome.failure
  return {
    kind: 'failed',
    failure: { ...outcome.failure, file: file?.replace(root, ''), message: message.replaceAll(root, '') },
  }
}
