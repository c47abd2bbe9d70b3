import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { inject, type TestAPI, type TestContext, test } from 'vitest'
import { messageOf } from '../errors.js'
import type { Grader } from '../grading/grader.js'
import { caseFiles } from '../store/run-folder.js'
import { Trial } from '../trial/trial.js'
import type {} from './transport.js'
import { type Workspace, workspaceAt } from './workspace.js'

export interface AgentRun {
  exitCode: number | null
  durationMs: number
  changedFiles: string[]
  /** Its last message, where its stream shows one. */
  finalAnswer: string | null
  /** The agent's standard output, with secrets masked. */
  transcript(): Promise<string>
}

export interface AgentUnderTest {
  readonly name: string
  /** Runs the agent once. After a timeout or an outage the trial is over, and the rest of the eval is skipped. */
  run(): Promise<AgentRun>
}

export interface EvalFixtures {
  workspace: Workspace
  agent: AgentUnderTest
  /** Scores the agent's work and stores the trial. */
  grade: (...graders: (Grader | Grader[])[]) => Promise<void>
}

export const trialTest: TestAPI<EvalFixtures> = test.extend<EvalFixtures & { qaBenchTrial: Trial }>({
  qaBenchTrial: [
    async ({ task, signal, skip }, use) => {
      const trial = trialOf(task)
      let failure: string | undefined
      try {
        await trial.open().catch((error: unknown) => {
          failure = messageOf(error)
          throw error
        })
        skipIfOver(trial, skip)
        await use(trial)
        const [thrown] = task.result?.errors ?? []
        failure = thrown && messageOf(thrown)
      } finally {
        await trial.close(failure, signal.aborted)
        const { identity, execution, record } = trial
        const runId = path.basename(execution.runDir)
        task.meta.qaBench = { caseId: identity.caseId, runId, result: record?.result, score: record?.score }
      }
    },
    { auto: true },
  ],

  workspace: ({ qaBenchTrial }, use) => use(workspaceAt(qaBenchTrial.workspaceDir)),

  agent: ({ qaBenchTrial: trial, skip }, use) =>
    use({
      name: trial.identity.agent,
      async run() {
        await trial.runAgent()
        skipIfOver(trial, skip)
        const { ending, observation, durationMs = 0, changes = [] } = trial.work ?? {}
        return {
          exitCode: ending?.kind === 'exited' ? ending.exitCode : null,
          durationMs,
          changedFiles: changes.map(({ path }) => path),
          finalAnswer: observation?.finalAnswer ?? null,
          transcript: () => readFile(caseFiles(trial.execution.runDir, trial.identity.caseId).transcript, 'utf8'),
        }
      },
    }),

  grade: ({ qaBenchTrial }, use) => use((...graders) => qaBenchTrial.grade(graders.flat())),
}) as unknown as TestAPI<EvalFixtures>

function trialOf(task: TestContext['task']): Trial {
  const { evals = [], execution } = inject('qaBench') ?? {}
  for (const planned of evals) {
    const identity = planned.trials.find(({ caseId }) => caseId === task.meta.qaBench?.caseId)
    if (identity && execution) return new Trial(planned, identity, execution)
  }
  throw new Error(`${task.name} is not part of a started run`)
}

function skipIfOver({ record }: Trial, skip: TestContext['skip']): void {
  if (record) skip(`${record.result}: ${record.reason ?? 'already stored'}`)
}
