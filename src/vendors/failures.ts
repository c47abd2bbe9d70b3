import { setTimeout as delay } from 'node:timers/promises'
import type { z } from 'zod'
import { mayPass, type OutageCause, outageOfStatus } from '../agents/events.js'
import { oneLine } from '../text.js'
import type { Access } from './vendor.js'

const RETRIES = 3
const LONGEST_PAUSE_SECONDS = 60

export interface Outage {
  cause: OutageCause
  message: string
}

interface Particulars {
  /** Whether the same call may work a little later. Default: by its cause. */
  mayPass?: boolean
  status?: number
  retryAfterSeconds?: number
}

/** A vendor's failure. It is never an agent's, and so never a score. */
export class VendorError extends Error {
  readonly outage: Outage
  readonly mayPass: boolean
  readonly status?: number
  readonly retryAfterSeconds?: number

  constructor(cause: OutageCause, message: string, particulars: Particulars = {}) {
    super(oneLine(message))
    this.outage = { cause, message: this.message }
    this.mayPass = particulars.mayPass ?? mayPass(cause)
    this.status = particulars.status
    this.retryAfterSeconds = particulars.retryAfterSeconds
  }
}

/** Without a status, the vendor was not reached. */
export function errorOfStatus(status: number | undefined, message: string, retryAfterSeconds?: number): VendorError {
  if (status === undefined) return new VendorError('network', message)
  const cause = outageOfStatus(status)
  return new VendorError(cause ?? 'overload', message, {
    status,
    retryAfterSeconds,
    mayPass: cause ? undefined : false,
  })
}

/** A reply in another form than the known one says nothing about the agent, least of all that it found nothing. */
export function parseReply<Schema extends z.ZodType>(json: string, schema: Schema, what: string): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(json))
  } catch {
    throw new VendorError('overload', `${what} is not in the form that is known`)
  }
}

/** For a call that does no harm when it is repeated. */
export async function patiently<Result>(
  call: () => Promise<Result>,
  { retryDelaySeconds }: Pick<Access, 'retryDelaySeconds'>,
  { retries = RETRIES, signal }: { retries?: number; signal?: AbortSignal } = {},
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    try {
      return await call()
    } catch (error) {
      if (!(error instanceof VendorError && error.mayPass) || failures === retries) throw error
      const seconds = error.retryAfterSeconds ?? retryDelaySeconds * 2 ** failures
      await delay(Math.min(seconds, LONGEST_PAUSE_SECONDS) * 1000, undefined, { signal })
    }
  }
}
