import { setTimeout as delay } from 'node:timers/promises'
import type { CommandAgent } from '../agents/agent.js'
import type { OutageCause } from '../agents/events.js'
import type { Cell } from '../sandbox/cell.js'
import { fullDiskError, watchingForFullDisk } from '../sandbox/disk.js'
import { watchingForSleep } from '../sandbox/sleep.js'
import { keepFailedAttempt } from '../store/attempts.js'
import { count } from '../text.js'
import { readTree, TreeTooLargeError, writeTree } from '../workspace/tree.js'
import type { Attempt } from './attempt.js'
import { attemptHunt } from './hunt.js'
import type { Stage } from './perform.js'
import type { Conclusion, UnscoredCause } from './records.js'
import { attemptWithApp } from './with-app.js'

const LABELS: Record<OutageCause | 'spend-cap', UnscoredCause> = {
  auth: 'env-auth',
  'not-found': 'env-auth',
  quota: 'rate-limit',
  'rate-limit': 'rate-limit',
  overload: 'provider-outage',
  network: 'provider-outage',
  'spend-cap': 'spend-cap',
}

const LONGEST_PAUSE_SECONDS = 300

/** Launches an agent until its provider lets it finish. An outage is never a score. */
export async function attemptUntilServed(
  agent: CommandAgent,
  stage: Stage,
): Promise<{ kind: 'served'; attempt: Attempt } | Conclusion> {
  const { facilities, cell, before, trial } = stage
  const { desk, signal, execution } = facilities
  const { runDir, providerRetries, retryDelaySeconds } = execution

  for (let number = 1; ; number++) {
    let refusal = await desk.admit(agent.name)
    if (!refusal && number > 1) {
      await delay(Math.min(retryDelaySeconds * 2 ** (number - 2), LONGEST_PAUSE_SECONDS) * 1000, undefined, { signal })
      await cell.remove()
      await writeTree(cell.outside('project'), before)
      refusal = await desk.admit(agent.name)
    }
    if (refusal) return { kind: 'unscored', cause: LABELS[refusal.cause], reason: refusal.reason }

    const { hunt } = stage.planned.fixture
    const { scratchDir } = execution.host
    const launch = (): Promise<Attempt> => (hunt ? attemptHunt(agent, stage, hunt) : attemptWithApp(agent, stage))
    const { result: watched, hasSlept } = await watchingForSleep(() => watchingForFullDisk(scratchDir, launch))
    const { result, wasFull } = watched
    const { outcome, tokenUsage } = result.observation
    const spent = { tokenUsage, durationMs: result.ended.durationMs }
    if (result.ended.kind === 'stopped' && !result.excess && signal.aborted) {
      await keepFailedAttempt(runDir, trial.caseId, {
        ...spent,
        cause: 'interrupted',
        message: 'the run was interrupted',
      })
      signal.throwIfAborted()
    }
    // What an agent finished in good order stands.
    if (hasSlept && (result.ended.kind !== 'exited' || result.ended.exitCode !== 0) && outcome.kind !== 'outage') {
      const reason = 'the machine slept while the agent worked'
      await keepFailedAttempt(runDir, trial.caseId, { ...spent, cause: 'interrupted', message: reason })
      return { kind: 'unscored', cause: 'slept', reason }
    }
    // An agent that filled the disk itself would do so again on each resume.
    if (wasFull && !result.excess && !(await isTooLarge(cell))) {
      await keepFailedAttempt(runDir, trial.caseId, { ...spent, cause: 'interrupted', message: 'the disk was full' })
      throw fullDiskError(scratchDir)
    }
    if (outcome.kind !== 'outage') return { kind: 'served', attempt: result }

    const { cause, message } = outcome
    await keepFailedAttempt(runDir, trial.caseId, { ...spent, cause, message })
    if (number > providerRetries) {
      // This failure may be the one that stops the agent, which is then said at once.
      await desk.admit(agent.name)
      return {
        kind: 'unscored',
        cause: LABELS[cause],
        reason: `the provider failed (${cause}) on ${count(number, 'attempt')}: ${message}`,
      }
    }
  }
}

function isTooLarge(cell: Cell): Promise<boolean> {
  return readTree(cell.outside('project'), { unlock: true }).then(
    () => false,
    (error: unknown) => error instanceof TreeTooLargeError,
  )
}
