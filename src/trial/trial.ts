import { readActions } from '../accounting/activity.js'
import { AppStartError } from '../apps/start.js'
import { InputError, isDiskFull } from '../errors.js'
import { gradeEvidence } from '../grading/grade.js'
import type { Evidence, Grader } from '../grading/grader.js'
import { SimulatorGapError } from '../grading/runners/gaps.js'
import type { Execution, PlannedEval, PlannedTrial } from '../run/context.js'
import { Cell } from '../sandbox/cell.js'
import { assertRoomIn } from '../sandbox/disk.js'
import { Redactor } from '../sandbox/redact.js'
import { NO_JUDGE_REASON } from '../scoring/settle.js'
import type { Release } from '../slots/client.js'
import { readFailedAttempts } from '../store/attempts.js'
import { unfinishedLoopsOf } from '../store/loops.js'
import { caseFiles, readTrial, writeAtomically, writeTrial } from '../store/run-folder.js'
import { isGraded, type TrialRecord } from '../store/trial-schema.js'
import { readWork, type Work, writeWork } from '../store/work.js'
import { startingTree } from '../workspace/provision.js'
import { hashTree, readTree, writeTree } from '../workspace/tree.js'
import { unifiedDiff } from '../workspace/unified-diff.js'
import { treeLeftBy } from './briefing.js'
import { Facilities } from './facilities.js'
import { withCache } from './grade-cache.js'
import { performInMode } from './loop.js'
import { type Conclusion, recordOf, withoutSecrets } from './records.js'
import { submitToJudge } from './submit.js'
import { assess } from './verify.js'

/** One trial's life: open, run the agent, grade, close. Each step that ends it sets `record`. */
export class Trial {
  record?: TrialRecord
  work?: Work

  private readonly facilities: Facilities
  private readonly called = new Set<string>()
  private hasMetFullDisk = false
  private cell?: Cell
  private evidence?: Evidence
  private releaseAgentSlot?: Release
  private currentStep: Promise<unknown> = Promise.resolve()

  constructor(
    readonly planned: PlannedEval,
    readonly identity: PlannedTrial,
    readonly execution: Execution,
  ) {
    // Otherwise an eval's score would depend on whether another eval of the run needs a browser.
    const browserPath = planned.fixture.requires.includes('browser') ? execution.host.browserPath : undefined
    const host = { ...execution.host, browserPath }
    this.facilities = new Facilities({ ...execution, host }, identity.caseId, planned.fixture.repository)
  }

  get workspaceDir(): string {
    return this.openCell.outside('project')
  }

  private get openCell(): Cell {
    if (!this.cell) throw new Error('This trial has no workspace')
    return this.cell
  }

  /** Waits for an agent slot and provisions the workspace, unless the result is known without running anything. */
  open(): Promise<void> {
    return this.haltingOnFullDisk(this.provision())
  }

  private async provision(): Promise<void> {
    const { caseId, play } = this.identity
    const stored = readTrial(this.execution.runDir, caseId)
    if (stored && isGraded(stored)) {
      this.record = stored
      return
    }
    // A calibration agent is free, and its solution may have changed since.
    this.work = play && !this.execution.scoreExisting ? undefined : await readWork(this.execution.runDir, caseId)
    if (this.planned.blockedBy) return this.conclude({ kind: 'blocked', reason: this.planned.blockedBy })
    if (play?.kind === 'missing') return this.conclude({ kind: 'unscored', cause: 'no-solution', reason: play.reason })
    if (
      this.planned.fixture.gradedBy === 'judge' &&
      !this.execution.hasJudge &&
      !this.work &&
      play?.kind !== 'hand-over'
    ) {
      return this.conclude({ kind: 'unscored', cause: 'no-judge', reason: NO_JUDGE_REASON })
    }

    this.releaseAgentSlot = await this.facilities.acquire('agent')
    await assertRoomIn(this.execution.host.scratchDir)
    this.cell = await Cell.create(this.execution.host)
    await writeTree(this.workspaceDir, await startingTree(this.planned.fixture))
  }

  /** Launches the agent, or restores what it left in an earlier attempt at this run. */
  runAgent(): Promise<void> {
    return this.step('agent.run()', async () => {
      const { planned, identity, facilities, openCell: cell } = this
      const before = await readTree(this.workspaceDir)
      if (this.work && this.work.inputHash !== hashTree(before)) {
        throw new InputError(`The workspace differs from the one that ${identity.caseId} was run on. Start a new run.`)
      }
      const stage = { planned, trial: identity, facilities, cell, before }
      if (!this.work) {
        const performed = await performInMode(stage)
        if (performed.kind !== 'worked') return this.conclude(performed)
        this.work = performed.work
        await writeWork(this.execution.runDir, identity.caseId, this.work)
      }
      const forfeit = forfeitOf(this.work)
      if (forfeit) return this.conclude({ ...forfeit, assessment: await assess(stage, this.work) })
      await this.store({
        kind: 'unscored',
        cause: 'not-graded',
        reason: 'the agent finished, but its work was not graded',
      })
      this.releaseAgentSlot?.()

      // From here on, the eval sees only what was stored.
      const { changes, durationMs, hunt } = this.work
      const after = treeLeftBy(this.work, before)
      const files = caseFiles(this.execution.runDir, identity.caseId)
      await writeAtomically(files.diff, new Redactor(this.execution.secrets).text(unifiedDiff(before, changes)))
      await cell.remove()
      await writeTree(this.workspaceDir, after)
      this.evidence = {
        fixture: planned.fixture,
        before,
        after,
        changes,
        durationMs,
        hunt,
        actions: () => readActions(files.events),
        runTests: (run) => facilities.runTests(run, before),
      }
    })
  }

  grade(graders: Grader[]): Promise<void> {
    return this.step('grade()', async () => {
      const { evidence, work } = this
      if (!evidence || !work) throw new Error('grade() must come after "await agent.run()"')
      const mustFail = this.execution.isValidating && /^(wrong|cheat-)/.test(this.identity.agent)
      const cached = graders.map((grader) => withCache(grader, this.execution))
      const grade = await this.facilities.holding('grade', () => gradeEvidence(cached, evidence, mustFail))
      const { planned, identity: trial, facilities } = this
      const assessment = await assess({ planned, trial, facilities, before: evidence.before }, work)
      const judgement = await submitToJudge(
        grade,
        { fixture: planned.fixture, work, caseId: trial.caseId },
        this.execution,
      )
      await this.conclude({ kind: 'graded', grade, judgement, assessment })
    })
  }

  /** Stores a result whatever happened, and frees all that the trial held. `failure` is what the eval threw. */
  async close(failure: string | undefined, wasCancelled: boolean): Promise<void> {
    try {
      await this.currentStep
      if (this.hasMetFullDisk) return
      if (wasCancelled || this.facilities.signal.aborted) {
        if (!this.record)
          await this.conclude({ kind: 'unscored', cause: 'interrupted', reason: 'the run was interrupted' })
      } else if (failure !== undefined) {
        await this.conclude({ kind: 'unscored', cause: 'eval-error', reason: `the eval threw: ${failure}` })
      } else if (!this.record) {
        const reason = 'the eval ended without "await agent.run()" and "await grade(...)"'
        await this.conclude({ kind: 'unscored', cause: 'eval-error', reason })
        throw new Error(reason)
      }
    } finally {
      this.releaseAgentSlot?.()
      await this.cell?.remove()
    }
  }

  private async step(name: string, action: () => Promise<void>): Promise<void> {
    if (this.called.has(name)) throw new Error(`An eval calls ${name} only once`)
    this.called.add(name)
    if (this.record) return
    const running = action().catch((error: unknown) => {
      if (!(error instanceof AppStartError || error instanceof SimulatorGapError)) throw error
      const cause = error instanceof AppStartError ? 'app-error' : 'simulator-gap'
      return this.conclude({ kind: 'unscored', cause, reason: error.message })
    })
    this.currentStep = Promise.allSettled([this.currentStep, running])
    await this.haltingOnFullDisk(running)
  }

  /** That is no fault of the eval's, and every further trial would be paid for and lost. */
  private async haltingOnFullDisk(work: Promise<void>): Promise<void> {
    try {
      await work
    } catch (error) {
      this.hasMetFullDisk = isDiskFull(error)
      if (this.hasMetFullDisk) await this.facilities.desk.reportFullDisk()
      throw error
    }
  }

  private async conclude(conclusion: Conclusion): Promise<void> {
    this.record = await this.store(conclusion)
  }

  private async store(conclusion: Conclusion): Promise<TrialRecord> {
    const { runDir, host, secrets } = this.execution
    const { caseId } = this.identity
    const history = {
      sandbox: host.seal.kind,
      work: this.work,
      failedAttempts: [...readFailedAttempts(runDir, caseId), ...(await unfinishedLoopsOf(runDir, caseId))],
    }
    const record = withoutSecrets(recordOf(this.identity, conclusion, history), new Redactor(secrets))
    await writeTrial(runDir, record)
    return record
  }
}

/** However a hunt ends, what was saved is graded. */
function forfeitOf({ ending, hunt }: Work): Extract<Conclusion, { kind: 'forfeited' }> | undefined {
  if (ending.kind === 'exited' || hunt) return undefined
  if (ending.kind === 'timed-out')
    return { kind: 'forfeited', label: 'timeout', reason: `timed out after ${ending.limitSeconds} s` }
  return { kind: 'forfeited', label: 'workspace-too-large', reason: `the agent left ${ending.excess}` }
}
