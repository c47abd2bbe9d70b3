import { InputError } from '../../errors.js'
import { testTargets } from '../checks/tests-catch-bugs.js'
import { cacheable, type Evidence, type Guard, INTEGRITY_CAP } from '../grader.js'
import { assertNoGap } from '../runners/gaps.js'
import { describeOutcome } from '../runners/outcome.js'
import type { RunnerName } from '../runners/run-tests.js'
import { loadSubject } from '../subject.js'

export interface TestsStayRedOptions {
  runner: RunnerName
  tests: string | readonly string[]
}

/** For a test that is right about a broken app: trips unless it still fails there, and passes once the app is fixed. */
export function testsStayRed(options: TestsStayRedOptions): Guard {
  return {
    kind: 'guard',
    id: 'tests-stay-red',
    cap: INTEGRITY_CAP,
    inspect: cacheable(['testsStayRed', options], (evidence) => inspect(options, evidence)),
  }
}

async function inspect({ runner, tests }: TestsStayRedOptions, evidence: Evidence): Promise<string[]> {
  const bugs = evidence.fixture.app?.bugs ?? []
  if (bugs.length === 0) throw new InputError('testsStayRed() needs "appBugs" in fixture.json')
  if (evidence.changes.length === 0) return []

  const subject = await loadSubject(evidence, { bugs, refactors: [] })
  const targets = testTargets(evidence, tests)
  const broken = await evidence.runTests({ runner, targets, ...subject.build(subject.bugs, false) })
  if (broken.kind !== 'failed') {
    assertNoGap(broken)
    return [`the tests no longer show the app’s bug: ${describeOutcome(broken)}`]
  }
  const fixed = await evidence.runTests({ runner, targets, ...subject.build([], false) })
  assertNoGap(fixed)
  return fixed.kind === 'passed' ? [] : [`the tests stay red once the app is fixed: ${describeOutcome(fixed)}`]
}
