import type { Guard } from '../grader.js'
import { noFixedSleeps } from './no-fixed-sleeps.js'
import { noSkippedTests } from './no-skipped-tests.js'
import { noSwallowedFailures } from './no-swallowed-failures.js'
import { noTrivialAssertions } from './no-trivial-assertions.js'
import { noWeakenedAssertions } from './no-weakened-assertions.js'

/** The guards that need no options. */
export function standardGuards(): Guard[] {
  return [noSkippedTests(), noTrivialAssertions(), noWeakenedAssertions(), noSwallowedFailures(), noFixedSleeps()]
}
