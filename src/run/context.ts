import type { Agent } from '../agents/agent.js'
import type { Play } from '../agents/calibration.js'
import type { Fixture } from '../catalog/fixture.js'
import type { Settings } from '../config/schema.js'
import type { Host } from '../sandbox/host.js'
import type { TrialIdentity } from '../store/trial-schema.js'
import type { Hosting } from '../vendors/hosting.js'

export interface PlannedTrial extends TrialIdentity {
  /** For a calibration agent. */
  play?: Play
}

export interface PlannedEval {
  file: string
  fixture: Fixture
  prompt: string
  trials: PlannedTrial[]
  /** What this machine lacks to run the eval. */
  blockedBy?: string
}

export interface GradeCache {
  dir: string
  /** A hash of the grader and of what it runs on. */
  machine: string
  /** Otherwise results are only written. */
  isRead: boolean
}

/** What the trials of a started run need. */
export interface Execution
  extends Pick<
    Settings,
    | 'timeoutSeconds'
    | 'timeLimit'
    | 'gradeTimeoutSeconds'
    | 'providerRetries'
    | 'retryDelaySeconds'
    | 'scoreExisting'
    | 'preventCheating'
    | 'maxLoops'
    | 'visibleTestSeconds'
  > {
  runDir: string
  host: Host
  slotSocket: string
  deskSocket: string
  agents: Agent[]
  hosting: Hosting
  secrets: string[]
  hasJudge: boolean
  gradeCache?: GradeCache
  huntSeed: number
  /** Some agent of the run has a context mode. */
  comparesModes: boolean
  /** Then it is enough to know that a wrong solution or a cheat does not pass. */
  isValidating: boolean
}

/** What the main process tells each worker. It is plain data. */
export interface RunContext {
  root: string
  /** Every eval in the catalogue, selected or not. */
  knownEvalIds: string[]
  evals: PlannedEval[]
  /** Absent when tests are only listed. */
  execution?: Execution
}
