import type {
  SerializedError,
  TestCase,
  TestModule,
  TestProject,
  TestRunEndReason,
  TestSpecification,
  Vitest,
} from 'vitest/node'
import { describeDryRun } from '../../reporters/plan-text.js'
import { Terminal } from '../../reporters/terminal.js'
import type { QaBenchOptions } from '../config/schema.js'
import { InputError, isDiskFull } from '../errors.js'
import type {} from '../harness/transport.js'
import type { Execution } from '../run/context.js'
import { type Plan, planRun, type RunRequest } from '../run/plan.js'
import { startRun } from '../run/start.js'
import { createScratch, type Scratch } from '../sandbox/scratch.js'
import { ActiveRun } from './active-run.js'
import { describeErrors } from './eval-errors.js'
import { provideWorkers } from './eval-project.js'
import { isStdoutTaken } from './host-reporter.js'
import { cancelOnSignals, INTERRUPTED_EXIT_CODE } from './signals.js'

export interface SessionSetup {
  vitest: Vitest
  project: TestProject
  options: QaBenchOptions
  /** True when no other reporter will show an eval's errors. */
  printsErrors: boolean
}

const DISK_FULL = 'The disk is full. Make room for the results (BENCHMARK_RESULTS_DIR) and the workspaces (TMPDIR).'

type Scope = Pick<RunRequest, 'occasion' | 'fileFilters'>

type State =
  | { kind: 'idle' | 'dry-run' }
  | { kind: 'refused'; problem: string; exitCode: number }
  | { kind: 'running'; run: ActiveRun; restoreSignals: () => void }

/** The evals' side of one Vitest process, which in watch mode has many runs. */
export class Session {
  /** What was wrong with the latest run. */
  problems: string[] = []

  private state: State = { kind: 'idle' }
  private scratch?: Scratch
  private terminal?: Terminal
  private hasOnlyEvals = false
  private isDiskFull = false

  constructor(private readonly setup: SessionSetup) {
    setup.vitest.onClose(() => this.scratch?.remove())
  }

  /** For `vitest list`: titles need a plan, but no run. */
  list(files: string[], scope: Scope): string[] {
    return this.provide(this.plan(files, scope))
  }

  /** Starts a run, and gives the eval files to load. After bad input that is none, and the host's tests still run. */
  async begin(files: string[], scope: Scope, specifications: readonly TestSpecification[]): Promise<string[]> {
    const { vitest, project } = this.setup
    this.hasOnlyEvals = specifications.every((spec) => spec.project === project)
    const terminal = new Terminal({
      stream: isStdoutTaken(vitest) ? vitest.logger.errorStream : vitest.logger.outputStream,
      live: this.hasOnlyEvals && this.setup.printsErrors,
      showEveryCheck: vitest.config.watch,
    })
    this.terminal = terminal
    this.isDiskFull = false
    const restoreSignals = cancelOnSignals(vitest)
    const cancelled = new AbortController()
    vitest.onCancel(() => cancelled.abort())
    try {
      const plan = this.plan(files, scope)
      for (const warning of plan.warnings) terminal.warn(warning)
      if (plan.config.settings.dryRun) {
        terminal.print(...describeDryRun(plan))
        this.state = { kind: 'dry-run' }
        return []
      }
      this.scratch ??= await createScratch(plan.root)
      const started = await startRun(plan, {
        scratchDir: this.scratch.dir,
        vitestVersion: vitest.version,
        useRunId: !vitest.config.watch,
        signal: cancelled.signal,
        onStop: (reason) => terminal.warn(`${reason}. Its remaining trials are left unscored.`),
        onLeftover: (message) => terminal.warn(message),
        onFullDisk: () => {
          if (!this.isDiskFull) void vitest.cancelCurrentRun('keyboard-input')
          this.isDiskFull = true
        },
      })
      vitest.onCancel(started.slots.cancel)
      provideWorkers(project, plan.config.settings)
      this.state = { kind: 'running', run: new ActiveRun(started, terminal), restoreSignals }
      return this.provide(started.plan, started.execution)
    } catch (error) {
      const known = isDiskFull(error) ? DISK_FULL : error instanceof InputError ? error.message : undefined
      const problem = known ?? String(Object(error).stack ?? error)
      this.state = cancelled.signal.aborted
        ? { kind: 'refused', problem: 'Interrupted before any agent started.', exitCode: INTERRUPTED_EXIT_CODE }
        : { kind: 'refused', problem, exitCode: 1 }
      return []
    } finally {
      if (this.state.kind !== 'running') restoreSignals()
    }
  }

  collected(module: TestModule): void {
    if (this.state.kind === 'running') this.state.run.collected(module)
  }

  trialEnded(test: TestCase): void {
    if (this.state.kind === 'running') this.state.run.trialEnded(test)
  }

  beforeForeignOutput(): void {
    this.terminal?.clearProgress()
  }

  async end(
    modules: readonly TestModule[],
    unhandled: readonly SerializedError[],
    reason: TestRunEndReason,
  ): Promise<void> {
    const { state } = this
    this.state = { kind: 'idle' }
    this.problems = []
    // Vitest fails a run in which no file was loaded.
    if (state.kind === 'dry-run' && this.hasOnlyEvals) process.exitCode = 0
    if (state.kind === 'refused') this.fail([state.problem], state.exitCode)
    if (state.kind !== 'running') return

    try {
      const interrupted = reason === 'interrupted'
      const { project, printsErrors } = this.setup
      if (printsErrors && !interrupted && !this.isDiskFull) {
        this.terminal?.print(
          ...describeErrors(
            modules.filter((module) => module.project === project),
            this.hasOnlyEvals ? unhandled : [],
          ),
        )
      }
      const problems = await state.run.end(modules, interrupted || this.isDiskFull).catch((error: unknown) => {
        if (!isDiskFull(error)) throw error
        this.isDiskFull = true
        return []
      })
      if (this.isDiskFull)
        this.fail([`${DISK_FULL} No stored trial is damaged. To finish this run: ${state.run.resumeCommand}`], 1)
      else this.fail(problems, interrupted || state.run.wasCancelled ? INTERRUPTED_EXIT_CODE : 1)
    } finally {
      await state.run.unlock()
      state.restoreSignals()
    }
  }

  private plan(files: string[], scope: Scope): Plan {
    const { vitest, project, options } = this.setup
    return planRun({
      ...scope,
      root: project.config.root,
      options,
      files,
      namePattern: vitest.getGlobalTestNamePattern(),
      shard: vitest.config.shard,
    })
  }

  private provide({ root, knownEvalIds, evals, files }: Plan, execution?: Execution): string[] {
    this.setup.project.provide('qaBench', { root, knownEvalIds, evals, execution })
    return files
  }

  private fail(problems: string[], exitCode: number): void {
    this.problems = problems
    if (problems.length === 0) return
    this.setup.vitest.logger.error(`${problems.map((problem) => `qa-bench: ${problem}`).join('\n')}\n`)
    process.exitCode = exitCode
  }
}
