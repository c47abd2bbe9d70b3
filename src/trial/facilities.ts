import { existsSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import path from 'node:path'
import type { Repository } from '../catalog/repository.js'
import { InputError } from '../errors.js'
import { describeOutcome } from '../grading/runners/outcome.js'
import { runTests, type TestOutcome, type TestRun } from '../grading/runners/run-tests.js'
import type { Execution } from '../run/context.js'
import type { Desk } from '../run/desk.js'
import type { Cell } from '../sandbox/cell.js'
import { watchingForSleep } from '../sandbox/sleep.js'
import { callerOf } from '../slots/calls.js'
import { acquireSlot, cancellationOf, type Release } from '../slots/client.js'
import { caseFiles } from '../store/run-folder.js'
import { declaredDependencies, findPackage, installCommand } from '../workspace/dependencies.js'
import { copySupply, linkSupply, supplyOf } from '../workspace/supply.js'
import { sha256, type Tree } from '../workspace/tree.js'
import type { AttemptSetting } from './attempt.js'

/** What one trial shares with all others: slots, the main process's desk, installed packages and test runners. */
export class Facilities {
  readonly signal: AbortSignal
  readonly desk: Desk

  constructor(
    readonly execution: Execution,
    private readonly caseId: string,
    private readonly repository?: Repository,
  ) {
    this.desk = callerOf(execution.deskSocket)
    this.signal = cancellationOf(execution.slotSocket)
  }

  /** Lower case numbers go first, so the agents of one eval run side by side. */
  acquire(pool: string): Promise<Release> {
    const { caseId } = this
    return acquireSlot(
      this.execution.slotSocket,
      { pool, caseId, rank: Number(caseId.replace('case-', '')) },
      this.signal,
    )
  }

  async holding<Result>(pool: string, work: () => Promise<Result>): Promise<Result> {
    const release = await this.acquire(pool)
    try {
      return await work()
    } finally {
      release()
    }
  }

  /** Tests that the machine slept through would fail through no fault of theirs. */
  runningTests<Outcome>(run: () => Promise<Outcome>): Promise<Outcome> {
    return this.holding('runner', async () => {
      for (;;) {
        const { result, hasSlept } = await watchingForSleep(run)
        if (!hasSlept) return result
      }
    })
  }

  attemptSetting(cell: Cell): Omit<AttemptSetting, 'deadlineMs' | 'testVariables'> {
    const { desk, signal, caseId } = this
    const { runDir } = this.execution
    return { desk, cell, signal, logs: caseFiles(runDir, caseId), sessionId: `${path.basename(runDir)}/${caseId}` }
  }

  /** Makes packages resolve in a cell. They are copied once per run and shared. */
  async install(cell: Cell, packages: string[], user: 'agent' | 'grader'): Promise<void> {
    const { host } = this.execution
    const supply = supplyOf(this.repository, packages, host.projectRoot)
    if (supply.names.length === 0) return
    // Unsealed, nothing stops an agent from editing its copy, so the grader has another.
    const key = sha256(JSON.stringify([supply, host.seal.kind === 'none' && user])).slice(0, 12)
    const copy = path.join(host.scratchDir, `d${key}`)
    await this.holding(key, async () => existsSync(copy) || copySupply(supply, copy))
    await cell.useModules(path.join(copy, 'node_modules'))
    await linkSupply(supply, copy, cell.outside('project'))
  }

  /** `before` is the workspace as the agent got it. */
  async runTests(run: TestRun, before: Tree): Promise<TestOutcome> {
    const { host, gradeTimeoutSeconds } = this.execution
    const install = async (cell: Cell, runnerPackage: string): Promise<void> => {
      const { from } = supplyOf(this.repository, [], host.projectRoot)
      if (!isBuiltin(runnerPackage) && !findPackage(runnerPackage, from)) {
        throw new InputError(`Grading needs ${runnerPackage}. Run: ${installCommand([runnerPackage])}`)
      }
      await this.install(cell, [...declaredDependencies(before), runnerPackage], 'grader')
    }
    const context = { host, signal: this.signal, silenceLimitMs: gradeTimeoutSeconds * 1000, install }
    const setup = this.repository?.tests.runner === run.runner ? this.repository.tests : undefined
    const runOn = (project: Tree): Promise<TestOutcome> =>
      this.runningTests(() => runTests({ ...run, project, setup }, context))

    const outcome = await runOn(run.project)
    if (outcome.kind !== 'not-started') return outcome
    // The task's config may import a file that the agent broke. If the runner fails without its work too, the fault is ours.
    const control = await runOn(before)
    if (control.kind === 'not-started') throw new InputError(describeOutcome(control))
    return runOn(run.project)
  }
}
