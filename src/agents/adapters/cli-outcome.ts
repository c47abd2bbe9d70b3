import type { AgentOutcome, OutageCause } from '../events.js'

/** A failure is the provider's when it has a cause, and otherwise the agent's. */
export function failure(cause: OutageCause | undefined, message: string): AgentOutcome {
  return cause ? { kind: 'outage', cause, message } : { kind: 'error', message }
}
