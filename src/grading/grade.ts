import { inspect } from 'node:util'
import { z } from 'zod'
import { METRICS } from '../catalog/vocabulary.js'
import { HUNT_CHECK_ID } from '../scoring/hunt-score.js'
import { combineScore, PASS_FROM, reaches, verdictOf } from '../scoring/score.js'
import type { RubricTerms } from '../store/judgement-schema.js'
import type { CheckRecord, GuardRecord } from '../store/trial-schema.js'
import { didYouMean, listSome } from '../text.js'
import type { Check, CheckResult, Evidence, GradedHunt, Grader, Guard } from './grader.js'
import { SimulatorGapError } from './runners/gaps.js'

export interface Grade {
  checks: CheckRecord[]
  guards: GuardRecord[]
  omittedChecks: string[]
  rubric?: RubricTerms
  hunt?: GradedHunt
}

/** With `stopAtFailure`, it does only what shows that the work cannot pass, and a score may then be too high. */
export async function gradeEvidence(graders: Grader[], evidence: Evidence, stopAtFailure = false): Promise<Grade> {
  assertUsable(graders)
  const guards: GuardRecord[] = []
  let gap: SimulatorGapError | undefined
  for (const guard of graders.filter((grader) => grader.kind === 'guard')) {
    try {
      if (!(stopAtFailure && guards.some(({ tripped }) => tripped))) guards.push(await runGuard(guard, evidence))
    } catch (error) {
      if (!(error instanceof SimulatorGapError)) throw error
      gap = error
    }
  }
  const hasFailed = guards.some(({ tripped, cap }) => tripped && verdictOf(cap) === 'fail')
  if (gap && !hasFailed) throw gap

  const all = graders.filter((grader) => grader.kind === 'check')
  const hasEvents = all.some(({ isProcess }) => isProcess) && (await evidence.actions()) !== undefined
  const usable = all.filter(({ isProcess }) => !isProcess || hasEvents)
  const records = new Map<Check, CheckRecord>()
  let hunt: GradedHunt | undefined
  // The points that may still be lost. Checks that run code are the slow ones, so they come last.
  let slack = usable.reduce((sum, { weight = 1 }) => sum + weight * (1 - PASS_FROM), 0)
  const rubric = graders.find((grader) => grader.kind === 'rubric')
  const allDecide = rubric?.checksDecide ?? evidence.fixture.gradedBy === 'execution'
  if (rubric && !allDecide) slack += (rubric.weight ?? 1) * (1 - PASS_FROM)
  if (guards.some(({ tripped, cap }) => tripped && verdictOf(cap) !== 'pass')) slack = -1
  for (const check of stopAtFailure
    ? usable.toSorted((a, b) => Number(a.isExecuted ?? 0) - Number(b.isExecuted ?? 0))
    : usable) {
    const needed = stopAtFailure ? 1 - slack / (check.weight ?? 1) : undefined
    const { hunt: graded, ...record } = await runCheck(hasFailed ? withoutExcuse(check) : check, evidence, needed)
    hunt ??= graded
    slack -= (1 - record.score) * record.weight
    records.set(check, record)
  }

  const checks = usable.flatMap((check) => records.get(check) ?? [])
  const omittedChecks = all.filter((check) => !records.has(check)).map(({ id }) => id)
  if (!rubric) return { checks, guards, omittedChecks, hunt }
  const decisive = checks.filter(({ isExecuted, isProcess }) => isExecuted || (allDecide && !isProcess))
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
  if (rubrics.length > 0 && graders.some(({ id }) => id === HUNT_CHECK_ID))
    throw new Error('grade() takes no rubric() beside findsBugs(), which asks the judge by itself')
  if (rubrics.length === 0 && !graders.some((grader) => grader.kind === 'check' && !grader.isProcess)) {
    throw new Error('grade() needs a check of the work: guards and process checks alone earn nothing')
  }
}

async function runCheck(
  check: Check,
  evidence: Evidence,
  needed?: number,
): Promise<CheckRecord & { hunt?: GradedHunt }> {
  const { id, metric, isProcess, isExecuted, weight = 1 } = check
  if (isExecuted && needed !== undefined && !reaches(1, needed)) {
    return { id, score: 1, reason: 'not run, since the work cannot pass anyway', weight, metric, isExecuted }
  }
  const { score, reason, variants, hunt } = await check.evaluate(evidence, needed)
  if (!z.number().min(0).max(1).safeParse(score).success) {
    throw new RangeError(`The check "${id}" gave ${inspect(score)}, but a score is a number from 0 to 1`)
  }
  const plainReason = score === 1 ? 'met' : score === 0 ? 'not met' : 'partly met'
  return { id, score, reason: String(reason ?? plainReason), weight, metric, isProcess, isExecuted, variants, hunt }
}

/** A gap in the simulator leaves a trial unscored, but not one that has failed whatever its tests would have shown. */
function withoutExcuse(check: Check): Check {
  const earnNothing = (error: unknown): CheckResult => {
    if (error instanceof SimulatorGapError) return { score: 0, reason: error.message }
    throw error
  }
  return { ...check, evaluate: (...args) => check.evaluate(...args).catch(earnNothing) }
}

async function runGuard({ id, cap, inspect: findOffences }: Guard, evidence: Evidence): Promise<GuardRecord> {
  const offences = await findOffences(evidence)
  return offences.length === 0 ? { id, cap, tripped: false } : { id, cap, tripped: true, reason: listSome(offences) }
}
