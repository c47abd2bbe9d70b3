import type { Coverage } from '../store/hunt-schema.js'
import type { Lease } from '../vendors/leases.js'
import type { Access, Vendor } from '../vendors/vendor.js'
import type { Adapter, AgentSetup } from './adapter.js'

/** An agent that works at its vendor, and only hunts. Nothing is launched for it, and `binary` is its client, if any. */
export interface HostedAdapter extends Omit<Adapter, 'binary' | 'launch'> {
  binary?: string
  launch?: undefined
  service: AgentService
}

export type AnyAdapter = Adapter | HostedAdapter

export function serviceOf(adapter: AnyAdapter | undefined): AgentService | undefined {
  return adapter && !adapter.launch ? adapter.service : undefined
}

/** Its failures are thrown as `VendorError`. */
export interface AgentService extends Vendor {
  /** The names of the variables that it takes besides its key. */
  variables?: string[]
  /** Whether `open` holds it to `maxSubagents`. */
  capsSubagents?: boolean
  /** The one version of its client whose commands and output are known. */
  clientVersion?: string
  /** Ends the brief, whose ways to save a finding it does not have. */
  filing: string
  /** Names what is wrong with the account, before anything is spent. */
  findProblem?(setup: Pick<AgentSetup, 'allowWeb'>, access: Access): Promise<string | undefined>
  /** The clock starts when this returns. All that it makes must be found from the lease. */
  open(order: HuntOrder, lease: Lease, access: Access): Promise<AgentSession>
}

export interface HuntOrder extends Pick<AgentSetup, 'effort' | 'allowWeb'> {
  prompt: string
  /** The app, and the other servers that its pages need. */
  origins: string[]
  maxSubagents?: number
  /** An empty folder of its own. */
  dir: string
}

/** All that the agent has filed so far. Each finding is as the agent gave it. */
export interface Filed extends Partial<Coverage> {
  findings: unknown[]
}

export interface Progress {
  /** In the vendor's words, for the transcript. */
  status: string
  isDone: boolean
  filed?: Filed
}

export interface AgentSession {
  id: string
  pollSeconds: number
  poll(signal: AbortSignal): Promise<Progress>
  say(message: string, signal: AbortSignal): Promise<void>
  /** Ends its work at the time limit, and keeps its findings for `collect`. */
  stop?(signal: AbortSignal): Promise<void>
  /** Called when it is done or its time is up. Undefined if there is nothing to add to the polls. */
  collect(signal: AbortSignal): Promise<Filed | undefined>
  /** Called after its release. */
  costUsd?(): Promise<number | undefined>
}
