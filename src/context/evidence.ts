import type { EvidenceEntry, FinalDecision, Standing } from '../store/context-schema.js'

export type Ledger = readonly EvidenceEntry[]

/** Any edit makes all earlier evidence stale. */
export function entriesOn(ledger: Ledger, treeHash: string): EvidenceEntry[] {
  return ledger.filter((entry) => entry.treeHash === treeHash)
}

export function lastTestRun(entries: Ledger): Extract<EvidenceEntry, { kind: 'test-run' }> | undefined {
  return entries.findLast((entry) => entry.kind === 'test-run')
}

/** What the ledger shows of one state of the workspace. A prevention or a review is never a verified fix. */
export function standingOf(ledger: Ledger, treeHash: string): Standing {
  const current = entriesOn(ledger, treeHash)
  // Repeating oneself is for a person to look at, whatever else is wrong.
  if (current.some((entry) => entry.kind === 'review' && entry.cause === 'no-progress')) return 'review'
  if (current.some(({ kind }) => kind === 'prevention')) return 'prevented'
  const outcome = lastTestRun(current)?.outcome
  if (outcome === 'failed') return 'failed'
  if (current.some(({ kind }) => kind === 'review')) return 'review'
  if (outcome === 'passed') return 'verified'
  return lastTestRun(ledger)?.outcome === 'passed' ? 'stale' : 'unverified'
}

export function decisionOn(standing: Standing): FinalDecision {
  if (standing === 'verified') return 'finalize'
  return standing === 'failed' || standing === 'prevented' ? 'block' : 'human-review'
}

/** What another attempt could mend. After a forbidden edit there is none. */
export function repairsFor(ledger: Ledger, treeHash: string): EvidenceEntry[] {
  const current = entriesOn(ledger, treeHash)
  const prevented = current.filter((entry) => entry.kind === 'prevention')
  if (prevented.some(({ cause }) => cause === 'forbidden-edit')) return []
  const run = lastTestRun(current)
  return [...prevented.filter(({ cause }) => cause !== 'missing-command'), ...(run?.outcome === 'failed' ? [run] : [])]
}
