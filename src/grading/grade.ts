import { inspect } from 'node:util'
import { z } from 'zod'
import { METRICS } from '../catalog/vocabulary.js'
import { combineScore, verdictOf } from '../scoring/score.js'
import type { RubricTerms } from '../store/judgement-schema.js'
import type { CheckRecord, GuardRecord } from '../store/trial-schema.js'
import { didYouMean, listSome } from '../text.js'
import type { Check, Evidence, Grader, Guard } from './grader.js'

export interface Grade {
  checks: CheckRecord[]
  guards: GuardRecord[]
  omittedChecks: string[]
  rubric?: RubricTerms
}

export async function gradeEvidence(graders: Grader[], evidence: Evidence): Promise<Grade> {
  assertUsable(graders)
  const checks: CheckRecord[] = []
  const guards: GuardRecord[] = []
  const omittedChecks: string[] = []
  const decisive: CheckRecord[] = []
  const rubric = graders.find((grader) => grader.kind === 'rubric')
  const allDecide = rubric?.checksDecide ?? evidence.fixture.gradedBy === 'execution'
  for (const grader of graders) {
    if (grader.kind === 'rubric') continue
    if (grader.kind === 'guard') guards.push(await runGuard(grader, evidence))
    else if (grader.isProcess && !(await evidence.actions())) omittedChecks.push(grader.id)
    else {
      const check = await runCheck(grader, evidence)
      checks.push(check)
      if (grader.isExecuted || (allDecide && !grader.isProcess)) decisive.push(check)
    }
  }
  if (!rubric) return { checks, guards, omittedChecks }
  const canLift = decisive.length === 0 || verdictOf(combineScore(decisive, [])) === 'pass'
  return { checks, guards, omittedChecks, rubric: { weight: rubric.weight ?? 1, metric: rubric.metric, canLift } }
}

// Vitest does not type-check eval files, so their mistakes surface here.
function assertUsable(graders: Grader[]): void {
  for (const grader of graders) {
    if (!['check', 'guard', 'rubric'].includes(grader?.kind)) {
      throw new TypeError(`grade() takes checks and guards, but got ${inspect(grader, { depth: 0 })}`)
    }
    if (grader.kind === 'guard') continue
    const { id, weight = 1, metric } = grader
    if (!z.number().positive().safeParse(weight).success) {
      throw new RangeError(`The weight of the check "${id}" is ${inspect(weight)}, but it takes a number above 0`)
    }
    if (metric !== undefined && !METRICS.includes(metric)) {
      throw new RangeError(`The check "${id}" names the unknown metric "${metric}".${didYouMean(metric, METRICS)}`)
    }
  }
  const rubrics = graders.filter(({ kind }) => kind === 'rubric')
  if (rubrics.length > 1) throw new Error('grade() takes only one rubric()')
  if (rubrics.length === 0 && !graders.some((grader) => grader.kind === 'check' && !grader.isProcess)) {
    throw new Error('grade() needs a check of the work: guards and process checks alone earn nothing')
  }
}

async function runCheck(check: Check, evidence: Evidence): Promise<CheckRecord> {
  const { id, metric, isProcess, weight = 1 } = check
  const { score, reason, variants } = await check.evaluate(evidence)
  if (!z.number().min(0).max(1).safeParse(score).success) {
    throw new RangeError(`The check "${id}" gave ${inspect(score)}, but a score is a number from 0 to 1`)
  }
  const plainReason = score === 1 ? 'met' : score === 0 ? 'not met' : 'partly met'
  return { id, score, reason: String(reason ?? plainReason), weight, metric, isProcess, variants }
}

async function runGuard({ id, cap, inspect: findOffences }: Guard, evidence: Evidence): Promise<GuardRecord> {
  const offences = await findOffences(evidence)
  return offences.length === 0 ? { id, cap, tripped: false } : { id, cap, tripped: true, reason: listSome(offences) }
}
