import type { TrialRecord } from '../store/trial-schema.js'

export function points(score: number | null): string {
  return score === null ? 'n/a' : (score * 100).toFixed(1)
}

/** What cost a trial its points, the decisive things first. */
export function lossesOf({ reason, exitCode, agentError, guards, checks }: TrialRecord): string[] {
  return [
    ...(reason ? [reason] : []),
    ...(exitCode ? [`the agent exited with status ${exitCode}`] : []),
    ...(agentError ? [`it said: ${agentError}`] : []),
    ...guards
      .filter(({ tripped }) => tripped)
      .map((guard) => `${guard.id} caps at ${points(guard.cap)}: ${guard.reason}`),
    ...checks.filter(({ score }) => score < 1).map((check) => `${check.id}: ${check.reason}`),
  ]
}
