import type {} from 'vitest'
import type { RunContext } from '../run/context.js'
import type { TrialRecord } from '../store/trial-schema.js'

/** All that travels with a Vitest test. The rest of a trial is in the run folder. */
export type TrialMeta = Pick<TrialRecord, 'caseId'> &
  Partial<Pick<TrialRecord, 'result' | 'score'>> & { runId?: string }

declare module 'vitest' {
  interface ProvidedContext {
    qaBench?: RunContext
  }
  interface TaskMeta {
    qaBench?: TrialMeta
  }
}
