import type { Outage } from '../../vendors/failures.js'
import type { Lease } from '../../vendors/leases.js'
import type { ClientResult } from '../../vendors/run-client.js'
import type { Access, Vendor } from '../../vendors/vendor.js'
import type { Tree } from '../../workspace/tree.js'

/** What a machine must have to run an app. */
export interface Size {
  cpus: number
  memoryGb: number
}

/** A place where an app's Compose project runs. Its failures are thrown as `VendorError`. */
export interface AppHost extends Vendor {
  /** The names of the variables that it takes. */
  variables: RegExp
  /** Whether hosted agents and browsers can reach an app there. */
  isPublic: boolean
  /** What blocks the hunts in an app of this size. A setting that is wrong is thrown as `InputError`. */
  findLack(size: Size, access: Access): Promise<string | undefined>
  /** Gives a fresh machine with the files on it. All that it makes must carry the lease's tag. */
  open(order: Order, lease: Lease, access: Access): Promise<Machine>
}

export interface Order {
  /** The app's `source/`, which is all that a host ever gets. */
  files: Tree
  size: Size
  /** After this long, the machine may end by itself. */
  seconds: number
  scratchDir: string
}

export interface Machine {
  /** Where the app will be, and the address and port that it must publish for that. */
  url: string
  address: string
  port: number
  /** Runs `docker compose` among the files. */
  compose(args: string[], variables: Record<string, string>, signal: AbortSignal): Promise<ClientResult>
  /** Says so if the host has taken the machine away. */
  findOutage?(): Promise<Outage | undefined>
}
