import { mkdtempSync } from 'node:fs'
import { link, readFile, writeFile } from 'node:fs/promises'
import { availableParallelism } from 'node:os'
import path from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import pLimit from 'p-limit'
import { escapePath, glob } from 'tinyglobby'
import type { Repository, TestSetup } from '../catalog/repository.js'
import { nodeCommand } from '../grading/runners/driver.js'
import { type RunnerContext, runTests, type TestOutcome } from '../grading/runners/run-tests.js'
import { TransformCache } from '../grading/runners/transform-cache.js'
import { Cell } from '../sandbox/cell.js'
import { launch, tailOf } from '../sandbox/launch.js'
import { copySupply, linkSupply, type Supply, supplyOf } from '../workspace/supply.js'
import { type Tree, writeTree } from '../workspace/tree.js'

export type WorkbenchSetting = Omit<RunnerContext, 'install'>

export interface Printed {
  isGreen: boolean
  stdout: string
  stderr: string
}

/** In the HOME of a run, for `runNoting()`. */
export const NOTES_FILE = 'notes'

const LONGEST_OUTPUT = 2_000_000

/** Runs a repository's code as grading will: sealed, in a fresh cell, on a copy of its packages. */
export class Workbench {
  private noted = 0
  private longestGreenMs = 0
  private readonly cache: TransformCache | undefined
  private readonly inTurn = pLimit(availableParallelism())

  private constructor(
    readonly repository: Repository,
    private readonly supply: Supply,
    private readonly copy: string,
    private readonly setting: WorkbenchSetting,
  ) {
    // Jest keys its cache by paths, which only a sandbox keeps the same.
    const canCache = repository.tests.runner === 'jest' && setting.host.seal.kind !== 'none'
    this.cache = canCache ? new TransformCache(mkdtempSync(path.join(setting.host.scratchDir, 'cache-'))) : undefined
  }

  static async create(repository: Repository, setting: WorkbenchSetting): Promise<Workbench> {
    const supply = supplyOf(repository, [], '')
    const copy = path.join(setting.host.scratchDir, `packages-${supply.withheld.length}`)
    await copySupply(supply, copy)
    return new Workbench(repository, supply, copy, setting)
  }

  withSetup(tests: TestSetup): Workbench {
    return new Workbench({ ...this.repository, tests }, this.supply, this.copy, this.setting)
  }

  /** What every copy of these packages holds, each file from its package's folder. */
  async filesOf(packages: string[]): Promise<string[]> {
    const files = await glob(
      packages.map((name) => `**/node_modules/${escapePath(name)}/**`),
      { cwd: this.copy },
    )
    return files.map((file) => file.replace(/^.*node_modules\/(@[^/]+\/)?[^/]+\//, ''))
  }

  /** Stops at the first failure. */
  run(project: Tree, files: string[]): Promise<TestOutcome> {
    return this.runWith(project, files, this.setting.silenceLimitMs, (cell) => this.install(cell))
  }

  /** Code with a bug may well hang, so it gets only a few times as long as healthy code has needed. */
  runBuggy(project: Tree, files: string[]): Promise<TestOutcome> {
    const limitMs = Math.min(this.setting.silenceLimitMs, Math.max(10_000, 3 * this.longestGreenMs))
    return this.runWith(project, files, limitMs, (cell) => this.install(cell))
  }

  /** Also gives what the code appended to `NOTES_FILE`. */
  async runNoting(project: Tree, files: string[]): Promise<{ outcome: TestOutcome; notes: string }> {
    const kept = path.join(this.setting.host.scratchDir, `${NOTES_FILE}-${this.noted++}`)
    await writeFile(kept, '')
    const outcome = await this.runWith(project, files, this.setting.silenceLimitMs, async (cell) => {
      await this.install(cell)
      await cell.makeFolders('home')
      // A second name for the file outlives the cell.
      await link(kept, cell.outside('home', NOTES_FILE))
    })
    return { outcome, notes: await readFile(kept, 'utf8') }
  }

  /** Starts Node as the repository's test script does. In what it prints, paths start at the workspace. */
  print(project: Tree, argumentsIn: (cell: Cell) => string[]): Promise<Printed> {
    return this.inTurn(async () => {
      const { host, signal, silenceLimitMs } = this.setting
      const cell = await Cell.create(host)
      try {
        await writeTree(cell.outside('project'), project)
        await this.install(cell)
        const command = nodeCommand(cell, this.repository.tests, argumentsIn(cell))
        const limits = { readable: [], network: 'none' as const, deadlineMs: silenceLimitMs, signal }
        const started = await launch(cell, { command, variables: { CI: 'true' }, ...limits })
        started.report.resume()
        const [ending, ...outputs] = await Promise.all([
          started.ended,
          tailOf(started.stdout, LONGEST_OUTPUT),
          tailOf(started.stderr, LONGEST_OUTPUT),
        ])
        signal.throwIfAborted()
        const [stdout = '', stderr = ''] = outputs.map((text) =>
          this.withShortPaths(stripVTControlCharacters(text), cell),
        )
        return { isGreen: ending.kind === 'exited' && ending.exitCode === 0, stdout, stderr }
      } finally {
        await cell.remove()
      }
    })
  }

  private withShortPaths(text: string, cell: Cell): string {
    return [cell.inside('project'), path.dirname(cell.inside('node_modules')), this.copy].reduce(
      (short, dir) => short.replaceAll(`file://${dir}/`, '').replaceAll(`${dir}/`, '').replaceAll(dir, '.'),
      text,
    )
  }

  private runWith(
    project: Tree,
    files: string[],
    silenceLimitMs: number,
    install: (cell: Cell) => Promise<void>,
  ): Promise<TestOutcome> {
    const setup = this.repository.tests
    const run = { runner: setup.runner, setup, project, cache: this.cache, targets: files.map((file) => ({ file })) }
    return this.inTurn(async () => {
      this.setting.signal.throwIfAborted()
      const startedAt = performance.now()
      const outcome = await runTests(run, { ...this.setting, silenceLimitMs, install })
      if (outcome.kind === 'passed') this.longestGreenMs = Math.max(this.longestGreenMs, performance.now() - startedAt)
      return outcome
    })
  }

  private async install(cell: Cell): Promise<void> {
    await cell.useModules(path.join(this.copy, 'node_modules'))
    await linkSupply(this.supply, this.copy, cell.outside('project'))
  }
}
