import type { CriterionVerdict, Judgement } from '../store/judgement-schema.js'
import type { CheckRecord, GuardRecord, TrialRecord } from '../store/trial-schema.js'
import { listSome } from '../text.js'
import { combineScore, PARTIAL_FROM, verdictOf } from './score.js'
import { mean } from './statistics.js'

const CREDIT = { met: 1, partly: 0.5, 'not-met': 0 }
const FAIL_CRITERION_CAP = { met: PARTIAL_FROM - 0.01, partly: 0.69, 'not-met': 1 }

const CAP_IDS = { cannotLift: 'judge-cannot-lift', process: 'process-cannot-lift' }
const OUTCOME_LABELS = ['grader-fail', 'judge-error', 'no-judge']

export const NO_JUDGE_REASON = 'only a judge can score this eval, and the run has none'

/** Only pass criteria earn, since doing nothing meets no fail criterion either. */
export function scoreOfVerdicts(criteria: readonly CriterionVerdict[]): number {
  const credits = criteria.filter(({ kind }) => kind === 'pass').map(({ verdict }) => CREDIT[verdict])
  return Math.min(mean(credits), capOfFaults(criteria))
}

export function capOfFaults(criteria: readonly CriterionVerdict[]): number {
  return Math.min(
    1,
    ...criteria.filter(({ kind }) => kind === 'fail').map(({ verdict }) => FAIL_CRITERION_CAP[verdict]),
  )
}

/** Works out a graded trial's result from its checks, its guards and its judgement. Doing it again changes nothing. */
export function settle(trial: TrialRecord, judgement = trial.judgement): TrialRecord {
  const own = trial.checks.filter(({ isJudged }) => !isJudged)
  const ownGuards = trial.guards.filter(({ id }) => !Object.values(CAP_IDS).includes(id))
  const labels = trial.failureTaxonomy.filter((label) => !OUTCOME_LABELS.includes(label))
  const base = { ...trial, judgement, pending: undefined, reason: undefined, checks: own, guards: ownGuards }
  const unscored = (reason: string, ...causes: string[]): TrialRecord => ({
    ...base,
    ...{ result: 'unscored', score: null, reason },
    failureTaxonomy: [...labels, ...causes].sort(),
  })

  if (judgement?.status === 'pending') return { ...unscored('waiting for the judge'), pending: true }
  if (judgement?.status === 'failed') return unscored(`the judge gave no verdict: ${judgement.reason}`, 'judge-error')
  if (trial.hunt?.bugsOn.length === 0 && judgement?.status === 'no-judge') return unscored(NO_JUDGE_REASON, 'no-judge')
  const checks = [...own, ...(judgement && !trial.hunt ? rubricCheck(judgement) : [])]
  if (checks.every(({ isProcess }) => isProcess)) return unscored(NO_JUDGE_REASON, 'no-judge')

  const guards = [...ownGuards, ...capsOf(checks, judgement)]
  const score = combineScore(checks, guards)
  const result = verdictOf(score)
  const failureTaxonomy = result === 'pass' ? labels : [...labels, 'grader-fail'].sort()
  return { ...base, checks, guards, score, result, failureTaxonomy }
}

function rubricCheck(judgement: Judgement): CheckRecord[] {
  const identity = { id: 'rubric', weight: judgement.weight, metric: judgement.metric, isJudged: true }
  if (judgement.status === 'not-needed') return [{ ...identity, score: 0, reason: judgement.reason }]
  if (judgement.status !== 'judged') return []
  const losses = judgement.criteria
    .filter(({ kind, verdict }) => verdict !== (kind === 'pass' ? 'met' : 'not-met'))
    .map(({ kind, verdict, criterion }) => `${kind} criterion ${verdict.replace('-', ' ')}: ${criterion}`)
  const reason = losses.length > 0 ? listSome(losses) : 'every pass criterion met, and no fail criterion'
  return [{ ...identity, score: scoreOfVerdicts(judgement.criteria), reason }]
}

function capsOf(checks: CheckRecord[], judgement: Judgement | undefined): GuardRecord[] {
  const scoreWithout = (kind: 'isProcess' | 'isJudged'): number =>
    combineScore(
      checks.filter((check) => !check[kind]),
      [],
    )
  const caps: GuardRecord[] = []
  // An agent that does nothing also asks no question and runs no needless test.
  const work = scoreWithout('isProcess')
  if (verdictOf(work) !== 'pass' && combineScore(checks, []) > work) {
    caps.push({ id: CAP_IDS.process, cap: work, tripped: true, reason: 'a good process cannot make up for the work' })
  }
  if (judgement?.status === 'judged' && !judgement.canLift) {
    const reason = 'a verdict cannot make up for the checks that failed'
    caps.push({ id: CAP_IDS.cannotLift, cap: scoreWithout('isJudged'), tripped: true, reason })
  }
  return caps
}
