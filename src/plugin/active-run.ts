import path from 'node:path'
import { quote } from 'shell-quote'
import type { TestCase, TestModule } from 'vitest/node'
import { describePlan } from '../../reporters/plan-text.js'
import type { Terminal } from '../../reporters/terminal.js'
import { asWord } from '../agents/command-template.js'
import { variableName } from '../config/schema.js'
import { COMMAND_VARIABLE } from '../config/sources.js'
import { finalize } from '../run/finalize.js'
import type { Judging } from '../run/judging.js'
import { trialsIn } from '../run/plan.js'
import type { StartedRun } from '../run/start.js'
import { Redactor } from '../sandbox/redact.js'
import { trialsOf } from '../store/report-schema.js'
import { readTrial } from '../store/run-folder.js'
import { type TrialIdentity, titleOf } from '../store/trial-schema.js'
import { count } from '../text.js'
import type { Conclusion } from '../trial/records.js'
import { afterRun } from './after-run.js'

/** A resume that lacked one of these would not be refused, and could cost far more. */
const OF_THE_SCOPE = ['evalIds', 'extraEvalIds', 'evalOffset', 'evalLimit', 'maxCostUsd', 'maxTokens', 'resultsDir']

/** Follows one started run through Vitest's events, to its reports. */
export class ActiveRun {
  private readonly titles: Map<string, string>
  private readonly filteredOut = new Set<string>()
  private readonly shown = new Map<string, number | null>()

  constructor(
    private readonly run: StartedRun,
    private readonly terminal: Terminal,
  ) {
    const { plan, execution, slots, alreadyScored } = run
    this.titles = new Map(trialsIn(plan).map((trial) => [trial.caseId, titleOf(trial)]))

    const { seal } = execution.host
    if (seal.kind === 'none') terminal.warn(`Running unsealed, because ${seal.reason}.`)
    if (this.showsTrials) terminal.print(...describePlan(plan, alreadyScored), '')
    const titlesIn = (pool: string): string[] => slots.holders(pool).map((caseId) => this.titles.get(caseId) ?? caseId)
    terminal.followProgress(() => ({
      done: this.shown.size,
      total: this.titles.size - this.filteredOut.size,
      working: titlesIn('agent'),
      grading: titlesIn('grade'),
    }))
  }

  /** `prepare` and `grade` say all there is to say themselves. */
  private get showsTrials(): boolean {
    const { errand } = this.run.plan.config
    return !errand || errand.kind === 'validate'
  }

  get wasCancelled(): boolean {
    return this.run.signal.aborted
  }

  get resumeCommand(): string {
    const { runDir, secrets } = this.run.execution
    const command = process.env[COMMAND_VARIABLE] ?? quote(['npx', 'vitest', ...process.argv.slice(2)])
    const scope = OF_THE_SCOPE.map((option) => variableName(option)).flatMap((name) => {
      const value = process.env[name]
      return value?.trim() ? `${name}=${asWord(value)}` : []
    })
    return new Redactor(secrets).text([...scope, `BENCHMARK_RUN_ID=${path.basename(runDir)}`, command].join(' '))
  }

  unlock(): Promise<void> {
    return this.run.unlock()
  }

  collected(module: TestModule): void {
    for (const test of module.children.allTests()) {
      const caseId = test.meta().qaBench?.caseId
      if (caseId && test.options.mode === 'skip') this.filteredOut.add(caseId)
    }
  }

  trialEnded(test: TestCase): void {
    const caseId = test.meta().qaBench?.caseId
    if (!caseId || this.filteredOut.has(caseId)) return
    const record = readTrial(this.run.execution.runDir, caseId)
    if (!record || record.failureTaxonomy.includes('interrupted')) return
    this.shown.set(caseId, record.score)
    // Of a validation, the references are enough to show that it is getting on.
    if (!this.run.plan.config.errand || record.agent === 'reference') this.terminal.trialEnded(record)
  }

  /** Gives what was wrong with the run itself. What the agents scored is never a problem. */
  async end(modules: readonly TestModule[], endedEarly: boolean): Promise<string[]> {
    const { execution, ledger } = this.run
    this.terminal.stopProgress()
    await this.run.close()
    const explainMissing = (trial: TrialIdentity): Conclusion => this.explainMissing(trial, modules, endedEarly)
    const finalized = await finalize(
      execution.runDir,
      { filteredOut: this.filteredOut, explainMissing, judging: this.judging() },
      this.run.plan.config.settings,
    )
    const interrupted = endedEarly || this.wasCancelled
    if (this.run.plan.config.errand) return interrupted ? ['Interrupted.'] : []
    const { report, publish } = await afterRun(this.run, finalized, interrupted)

    const ours = trialsOf(report).filter(({ caseId }) => this.titles.has(caseId) && !this.filteredOut.has(caseId))
    if (ours.length === 0 && !this.run.plan.shard) return ['No trials: Vitest’s filters left none.']
    if (!interrupted)
      for (const record of ours) if (this.shown.get(record.caseId) !== record.score) this.terminal.trialEnded(record)
    this.terminal.runEnded(report, execution.runDir)
    const problems = await publish(this.terminal)
    const resume = this.resumeCommand
    if (interrupted) return [`Interrupted. To finish this run, with the same settings: ${resume}`]
    if (
      ledger.hasStoppedAnything ||
      ours.some(({ score, failedAttempts }) => score === null && failedAttempts.length > 0)
    ) {
      this.terminal.print(`To run the trials that an outage or a cap left unscored: ${resume}`, '')
    }

    const broken = ours.filter(({ failureTaxonomy }) =>
      failureTaxonomy.some((label) => /^(eval-error|not-graded)$/.test(label)),
    )
    if (broken.length > 0) problems.push(`Broken evals: ${[...new Set(broken.map(({ evalId }) => evalId))].join(', ')}`)
    return problems
  }

  private judging(): Judging | undefined {
    const { judge: client, execution, plan, signal } = this.run
    return (
      client && {
        client,
        signal,
        hidden: { secrets: execution.secrets, roots: [plan.root, execution.host.home, execution.host.scratchDir] },
        onStart: (amount) => this.terminal.print('', `Judging ${count(amount, 'trial')}`),
        onJudged: (trial) => {
          if (!this.showsTrials) return
          this.shown.set(trial.caseId, trial.score)
          this.terminal.trialEnded(trial)
        },
      }
    )
  }

  private explainMissing(
    { caseId, evalId }: TrialIdentity,
    modules: readonly TestModule[],
    interrupted: boolean,
  ): Conclusion {
    if (interrupted || !this.titles.has(caseId)) {
      return { kind: 'unscored', cause: 'interrupted', reason: 'the run ended before this trial did' }
    }
    const file = this.run.plan.evals.find(({ fixture }) => fixture.evalId === evalId)?.file
    const error = modules.find(({ moduleId }) => moduleId === file)?.errors()[0]
    const reason = error
      ? `the eval file failed: ${error.message}`
      : 'the eval file did not register this trial, or its worker died'
    return { kind: 'unscored', cause: 'eval-error', reason: new Redactor(this.run.execution.secrets).text(reason) }
  }
}
