import { z } from 'zod'
import { InputError } from '../errors.js'
import { sha256 } from '../workspace/tree.js'
import type { JudgeTerms } from './judgement-schema.js'
import type { EvalLabels, Reproducibility } from './manifest-schema.js'
import { type RatedTrial, type RunFile, trialsOf } from './report-schema.js'
import { type TrialRecord, titleOf } from './trial-schema.js'

/** A trial with the terms that it ran on, so that it can leave its run: for a row of `scores.csv`, or a merge. */
export interface Entry<Trial extends TrialRecord = TrialRecord> {
  runId: string
  /** The same in every copy of the trial, and in no other trial, even of another run with the same id. */
  origin: string
  trial: Trial
  labels: EvalLabels
  agent: Reproducibility['agents'][string]
  fixtureHash: string
  promptHash: string
  judge: JudgeTerms | null
  timeoutSeconds: number | null
  webTools: boolean
}

export function entriesOf(run: RunFile): Entry<RatedTrial>[] {
  const { runId, startedAt } = run
  const { agents, fixtureHashes, promptHashes, judge, settings, toolPolicy } = run.reproducibility
  const seconds = (setting: unknown): number | null => z.number().safeParse(setting).data ?? null
  return trialsOf(run).map((trial) => ({
    ...{ runId, trial, judge },
    timeoutSeconds:
      run.qaBench.evals[trial.evalId]?.mode === 'hunt'
        ? (trial.hunt?.limitSeconds ?? seconds(settings.timeLimit))
        : seconds(settings.timeoutSeconds),
    origin: trial.origin ?? sha256([runId, startedAt, titleOf(trial)].join()),
    labels: described(run.qaBench.evals, trial.evalId, runId),
    agent: described(agents, trial.agent, runId),
    fixtureHash: described(fixtureHashes, trial.evalId, runId),
    promptHash: described(promptHashes, trial.evalId, runId),
    webTools: toolPolicy.webTools,
  }))
}

function described<Value>(record: Record<string, Value>, name: string, runId: string): Value {
  const value = record[name]
  if (value === undefined) throw new InputError(`The run "${runId}" has trials of ${name}, but does not describe it.`)
  return value
}
