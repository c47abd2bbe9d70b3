import { listSome } from '../../text.js'
import type { TestOutcome } from './outcome.js'

/** The tests needed something of a real device that the simulated one lacks, so their failure proves nothing. */
export class SimulatorGapError extends Error {}

/**
 * Call it wherever a red run would cost the agent. A gap that `green`, a passing run of the same tests, met as well
 * is one that they cope with, and excuses nothing.
 */
export function assertNoGap(outcome: TestOutcome, green?: TestOutcome): void {
  const gaps = outcome.kind === 'passed' ? [] : (outcome.gaps ?? []).filter((gap) => !green?.gaps?.includes(gap))
  if (gaps.length > 0) throw new SimulatorGapError(`the simulated device lacks ${listSome(gaps)}`)
}
