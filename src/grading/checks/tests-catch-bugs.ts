import { randomInt } from 'node:crypto'
import { allOf } from '../../all-of.js'
import { InputError } from '../../errors.js'
import { reaches } from '../../scoring/score.js'
import type { VariantVerdict } from '../../store/trial-schema.js'
import { count } from '../../text.js'
import type { Variant } from '../../workspace/variants.js'
import { type Check, type CheckOptions, type CheckResult, cacheable, type Evidence } from '../grader.js'
import type { TestTarget } from '../runners/driver.js'
import { assertNoGap } from '../runners/gaps.js'
import { describeOutcome, type TestOutcome } from '../runners/outcome.js'
import type { RunnerName } from '../runners/run-tests.js'
import { loadSubject, type Subject } from '../subject.js'
import { isTestFile, testMatcherOf } from '../test-files.js'

export interface TestsCatchBugsOptions extends CheckOptions {
  runner: RunnerName
  /** The test files to run. Default: those that the agent added or changed. */
  tests?: string | readonly string[]
  /** Ids of the app's variants, or of the key's when the fixture has no app. Default: all. */
  bugs?: readonly string[]
  refactors?: readonly string[]
}

type RunOn = (variants: Variant[], respelt: boolean, targets?: TestTarget[]) => Promise<TestOutcome>

/** Scores (share of bugs caught) × (share of refactors survived), and 0 unless the tests pass three healthy runs. */
export function testsCatchBugs(options: TestsCatchBugsOptions): Check {
  const { metric, weight } = options
  return {
    kind: 'check',
    id: 'tests-catch-bugs',
    metric,
    weight,
    isExecuted: true,
    evaluate: cacheable(['testsCatchBugs', options], (evidence, needed) => evaluate(options, evidence, needed)),
  }
}

async function evaluate(options: TestsCatchBugsOptions, evidence: Evidence, needed?: number): Promise<CheckResult> {
  const subject = await loadSubject(evidence, options)
  if (subject.bugs.length === 0)
    throw new InputError('testsCatchBugs() needs a seeded bug, or any green test would earn 1')
  if (evidence.changes.length === 0) return { score: 0, reason: 'nothing was changed' }
  const allTargets = testTargets(evidence, options.tests)
  if (allTargets.length === 0)
    return { score: 0, reason: `no test file ${options.tests ? 'is left' : 'was added or changed'}` }

  const runOn: RunOn = (variants, respelt, targets = allTargets) =>
    evidence.runTests({ runner: options.runner, targets, ...subject.build(variants, respelt) })

  const first = await runOn([], false)
  assertNoGap(first)
  if (first.kind !== 'passed') return { score: 0, reason: `not green on the healthy build: ${describeOutcome(first)}` }

  const shortfall = needed === undefined ? undefined : await findShortfall(subject, runOn, needed)
  if (shortfall) return shortfall

  const repeats: TestOutcome[] = []
  const verdicts = new Map<Variant, VariantVerdict>()
  await inShuffledOrder([
    async () => repeats.push(await runOn([], true)),
    ...subject.bugs.map((bug) => async () => verdicts.set(bug, await tryBug(bug, runOn))),
    ...subject.refactors.map(
      (refactor) => async () => verdicts.set(refactor, await tryRefactor(refactor, runOn, first)),
    ),
  ])
  // Coming last, this run also exposes a test that counts its runs somewhere that no sandbox cleared.
  repeats.push(await runOn([], true))

  for (const repeat of repeats) assertNoGap(repeat, first)
  const relapse = repeats.find(({ kind }) => kind !== 'passed')
  if (relapse)
    return { score: 0, reason: `flaky on the healthy build, or tied to its source text: ${describeOutcome(relapse)}` }
  return scoreVerdicts([...subject.bugs, ...subject.refactors].flatMap((variant) => verdicts.get(variant) ?? []))
}

/** Tries one variant at a time, each once, until even a perfect rest could not reach `needed`. */
async function findShortfall(
  { bugs, refactors }: Subject,
  runOn: RunOn,
  needed: number,
): Promise<CheckResult | undefined> {
  let [missed, broke] = [0, 0]
  // A refactor that breaks the tests costs the most, and ends its run at the first failure.
  for (const variant of [...refactors, ...bugs]) {
    const isBug = bugs.includes(variant)
    const { kind } = await runOn([variant], isBug)
    if (isBug && kind !== 'failed') missed++
    if (!isBug && kind !== 'passed') broke++
    const most = (1 - missed / bugs.length) * (1 - broke / (refactors.length || 1))
    if (!reaches(most, needed))
      return {
        score: most,
        reason: `at most: stopped after ${count(missed, 'missed bug')} and ${count(broke, 'broken refactor')}`,
      }
  }
  return undefined
}

export function testTargets({ after, changes }: Evidence, globs: string | readonly string[] | undefined): TestTarget[] {
  const files = globs
    ? [...after.keys()].filter(testMatcherOf(globs))
    : changes.map(({ path }) => path).filter(isTestFile)
  return files.filter((file) => after.has(file)).map((file) => ({ file }))
}

/** A bug counts when it fails the tests twice, so that a slow moment of the machine catches nothing. */
async function tryBug(bug: Variant, runOn: RunOn): Promise<VariantVerdict> {
  let outcome = await runOn([bug], true)
  if (outcome.kind === 'failed') {
    const { file, line } = outcome.failure
    const alone = file === undefined ? undefined : await runOn([bug], true, [{ file, line }])
    // The failing test may need the ones before it.
    outcome = alone?.kind === 'failed' ? outcome : await runOn([bug], true)
  }
  const detail = outcome.kind === 'passed' ? undefined : describeOutcome(outcome)
  return { kind: 'bug', id: bug.id, title: bug.title, verdict: outcome.kind === 'failed' ? 'caught' : 'missed', detail }
}

async function tryRefactor(refactor: Variant, runOn: RunOn, green: TestOutcome): Promise<VariantVerdict> {
  const outcome = await runOn([refactor], false)
  assertNoGap(outcome, green)
  const named = { kind: 'refactor', id: refactor.id, title: refactor.title } as const
  if (outcome.kind === 'passed') return { ...named, verdict: 'survived' }
  return { ...named, verdict: 'broke', detail: describeOutcome(outcome) }
}

/** Starts all jobs, which queue for runner slots in this order, and leaves none running when one throws. */
async function inShuffledOrder(jobs: (() => Promise<unknown>)[]): Promise<void> {
  const started: Promise<unknown>[] = []
  while (jobs.length > 0) started.push(...jobs.splice(randomInt(jobs.length), 1).map((job) => job()))
  await allOf(started)
}

function scoreVerdicts(variants: VariantVerdict[]): CheckResult {
  const [caught, missed, survived, broke] = (['caught', 'missed', 'survived', 'broke'] as const).map((wanted) =>
    variants.filter(({ verdict }) => verdict === wanted),
  ) as [VariantVerdict[], VariantVerdict[], VariantVerdict[], VariantVerdict[]]
  const bugs = caught.length + missed.length
  const refactors = survived.length + broke.length
  const named = ({ title, detail }: VariantVerdict): string => (detail ? `${title} (${detail})` : title)
  const reason = [
    `caught ${caught.length}/${bugs} bugs${refactors > 0 ? `, survived ${survived.length}/${refactors} refactors` : ''}`,
    ...missed.map((bug) => `missed: ${named(bug)}`),
    ...broke.map((refactor) => `broke on: ${named(refactor)}`),
  ]
  return {
    score: (caught.length / bugs) * (refactors > 0 ? survived.length / refactors : 1),
    reason: reason.join('; '),
    variants,
  }
}
