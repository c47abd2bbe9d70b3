import type { Grade } from '../grading/grade.js'
import type { PlannedTrial } from '../run/context.js'
import type { Redactor } from '../sandbox/redact.js'
import { settle } from '../scoring/settle.js'
import type { Judgement } from '../store/judgement-schema.js'
import { UNKNOWN_USAGE } from '../store/observation-schema.js'
import { FORMAT_VERSION, type TrialRecord } from '../store/trial-schema.js'
import type { Work } from '../store/work.js'
import { artifactChecksOf, LABELLED_WARNINGS } from './artifacts.js'

/** Why a trial has no score. It becomes the trial's label in the failure taxonomy. */
export type UnscoredCause =
  | 'not-graded'
  | 'no-solution'
  | 'app-error'
  | 'simulator-gap'
  | 'eval-error'
  | 'interrupted'
  | 'slept'
  | 'env-auth'
  | 'rate-limit'
  | 'provider-outage'
  | 'spend-cap'
  | 'no-judge'
  | 'handed-over'

export type Assessment = Pick<TrialRecord, 'conduct' | 'context'>

export type Conclusion =
  | { kind: 'graded'; grade: Grade; judgement?: Judgement; assessment: Assessment }
  | { kind: 'forfeited'; label: 'timeout' | 'workspace-too-large'; reason: string; assessment?: Assessment }
  | { kind: 'blocked'; reason: string }
  | { kind: 'unscored'; cause: UnscoredCause; reason: string }

export function recordOf(
  { play, ...planned }: PlannedTrial,
  conclusion: Conclusion,
  { sandbox, work, failedAttempts }: Pick<TrialRecord, 'sandbox' | 'failedAttempts'> & { work?: Work },
): TrialRecord {
  const changedFiles = work?.changes.map(({ path }) => path) ?? []
  const exitCode = work?.ending.kind === 'exited' ? work.ending.exitCode : null
  const { observation, warnings = [] } = work ?? {}
  const hasFailed = Boolean(exitCode) || observation?.outcome.kind === 'error'
  const { labels, ...outcome } = outcomeOf(conclusion)
  const record: TrialRecord = {
    formatVersion: FORMAT_VERSION,
    ...planned,
    solution: play?.kind === 'solution' ? play.folder : undefined,
    checks: [],
    guards: [],
    omittedChecks: [],
    ...outcome,
    ...('assessment' in conclusion && conclusion.assessment),
    sandbox: work?.sandbox ?? sandbox,
    timedOut: work?.ending.kind === 'timed-out' && !work.hunt,
    exitCode,
    agentError: observation?.lastWords,
    durationMs: work?.durationMs ?? 0,
    changedFiles,
    failureTaxonomy: [
      ...labels,
      ...(hasFailed ? ['agent-error'] : []),
      ...warnings.filter((each) => LABELLED_WARNINGS.includes(each)),
    ].sort(),
    telemetry: observation?.telemetry ?? null,
    finalAnswer: observation?.finalAnswer ?? null,
    artifactChecks: artifactChecksOf(changedFiles, observation),
    artifactWarnings: warnings,
    tokenUsage: observation?.tokenUsage ?? UNKNOWN_USAGE,
    failedAttempts,
  }
  return conclusion.kind === 'graded' ? settle(record, conclusion.judgement) : record
}

type Outcome = Pick<TrialRecord, 'result' | 'score'> & Partial<TrialRecord> & { labels: string[] }

function outcomeOf(conclusion: Conclusion): Outcome {
  switch (conclusion.kind) {
    case 'graded': {
      const { checks, guards, omittedChecks, hunt } = conclusion.grade
      return { checks, guards, omittedChecks, hunt: hunt?.record, result: 'unscored', score: null, labels: [] }
    }
    case 'forfeited':
      return { result: 'fail', score: 0, reason: conclusion.reason, labels: [conclusion.label] }
    case 'blocked':
      return { result: 'blocked', score: null, reason: conclusion.reason, labels: ['env-preflight'] }
    case 'unscored':
      return { result: 'unscored', score: null, reason: conclusion.reason, labels: [conclusion.cause] }
  }
}

/** Reasons quote what agents, tests and evals said, so any of them can hold a secret. */
export function withoutSecrets(record: TrialRecord, redactor: Redactor): TrialRecord {
  return JSON.parse(JSON.stringify(record), (key, value) =>
    (key === 'reason' || key === 'detail') && typeof value === 'string' ? redactor.text(value) : value,
  )
}
