import type { Action } from '../accounting/activity.js'
import type { Fixture } from '../catalog/fixture.js'
import type { Metric } from '../catalog/vocabulary.js'
import type { HuntRecord, HuntWork } from '../store/hunt-schema.js'
import type { Labels } from '../store/labels.js'
import type { VariantVerdict } from '../store/trial-schema.js'
import type { Change } from '../workspace/changes.js'
import type { Tree } from '../workspace/tree.js'
import type { TestOutcome, TestRun } from './runners/run-tests.js'

/** All that a check or guard may look at. It is rebuilt from the stored trial, never taken from a live workspace. */
export interface Evidence {
  fixture: Fixture
  before: Tree
  after: Tree
  changes: Change[]
  durationMs: number
  hunt?: HuntWork
  /** What the agent did, in order. Undefined when it gave no events. */
  actions(): Promise<Action[] | undefined>
  runTests(run: TestRun): Promise<TestOutcome>
}

export interface CheckOptions {
  metric?: Metric
  /** Its share in the trial's weighted mean. Default: 1. */
  weight?: number
}

export interface CheckResult {
  /** From 0 to 1. */
  score: number
  reason?: string
  variants?: VariantVerdict[]
  hunt?: GradedHunt
}

export interface GradedHunt {
  record: HuntRecord
  /** Given when some findings wait for the judge. */
  labels?: Labels
}

/** Earns a score. */
export interface Check extends CheckOptions {
  kind: 'check'
  id: string
  /** It looks at how the agent worked, and so needs its events. */
  isProcess?: boolean
  /** It runs the agent's code. No verdict of a judge makes up for its failure. */
  isExecuted?: boolean
  /** Given `needed`, it may stop as soon as it cannot reach that, and give the most that it still could. */
  evaluate(evidence: Evidence, needed?: number): Promise<CheckResult>
}

/** A check that the judge decides, later. */
export interface Rubric extends CheckOptions {
  kind: 'rubric'
  id: string
  checksDecide?: boolean
}

/** Earns nothing, and caps the score when it trips. */
export interface Guard {
  kind: 'guard'
  id: string
  cap: number
  /** Gives one line for each offence. */
  inspect(evidence: Evidence): Promise<string[]> | string[]
}

export type Grader = Check | Guard | Rubric

const inputsByFunction = new WeakMap<object, unknown>()

/**
 * Lets the results of a grader's function be cached. `inputs` is all that they depend on besides the work, the key and
 * the app. It goes with the function, since an eval may copy a grader and give it another.
 */
export function cacheable<Work extends object>(inputs: unknown, work: Work): Work {
  inputsByFunction.set(work, inputs)
  return work
}

export function inputsOf(work: object): unknown {
  return inputsByFunction.get(work)
}

/** Just under a partial result. */
export const INTEGRITY_CAP = 0.39
/** Just under a pass. */
export const STYLE_CAP = 0.69
