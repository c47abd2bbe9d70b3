import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { AgentSession, Filed } from '../agents/service.js'
import { allOf } from '../all-of.js'
import { WARNING, WARNING_SECONDS } from '../hunt/brief.js'
import { patiently, VendorError } from '../vendors/failures.js'
import type { Access } from '../vendors/vendor.js'

const FIRST_PAUSE_MS = 200
/** How long after the time limit a vendor's answer still counts as one at the limit. */
const GRACE_MS = 15_000

interface Watch {
  deadlineMs: number
  signal: AbortSignal
  access: Access
  log(line: object): Promise<void>
  file(filed: Filed | undefined): Promise<void>
  /** Called when the agent's time ends, before its last findings are fetched. */
  onEnd(): void
}

type How = 'done' | 'timed-out'

/** Follows a hosted agent until it is done or its time is up, and files what it found within that time. */
export async function followToEnd(session: AgentSession, watch: Watch): Promise<How> {
  const { deadlineMs, signal, access } = watch
  // By the wall clock, since the agent works on while this machine sleeps.
  const lateAt = Date.now() + deadlineMs + GRACE_MS
  const isInTime = (): boolean => Date.now() <= lateAt
  let filedInTime: unknown[] = []
  const file = async (filed: Filed | undefined): Promise<void> => {
    if (filed && isInTime()) filedInTime = filed.findings
    await watch.file(filed)
  }

  // Node 20 may collect an AbortSignal.timeout() that only AbortSignal.any() refers to, and it then never aborts.
  const clock = new AbortController()
  const timer = setTimeout(() => clock.abort(), deadlineMs)
  const cut = AbortSignal.any([signal, clock.signal])
  const polling = pollUntil(cut, session, { ...watch, file }).finally(() => {
    clearTimeout(timer)
    clock.abort()
    watch.onEnd()
  })
  await allOf<unknown>([polling, warnBefore(cut, session, watch)])
  const how = await polling

  const stops = how === 'timed-out' && session.stop !== undefined
  if (stops) await patiently(async () => session.stop?.(signal), access, { signal })
  const hasEndedInTime = (stops || how === 'done') && isInTime()
  const last = await patiently(() => session.collect(signal), access, { signal })
  await file(last)
  if (!hasEndedInTime && last && !isDeepStrictEqual(last.findings, filedInTime))
    throw new VendorError('overload', 'the vendor answered too late to tell what was found within the time limit')
  return how
}

/** The agent works on while its vendor fails to answer us, so such a failure does not end the hunt. */
async function pollUntil(cut: AbortSignal, session: AgentSession, { signal, access, log, file }: Watch): Promise<How> {
  let status: string | undefined
  const noteFailure = async (error: unknown): Promise<undefined> => {
    if (cut.aborted) return undefined
    if (!(error instanceof VendorError && error.mayPass)) throw error
    status = undefined
    await log({ type: 'retry', message: error.message })
    return undefined
  }

  for (let pauseMs = FIRST_PAUSE_MS; !cut.aborted; pauseMs = Math.min(pauseMs * 2, session.pollSeconds * 1000)) {
    const progress = await session.poll(cut).catch(noteFailure)
    if (progress) {
      if (progress.status !== status) await log({ type: 'status', status: progress.status })
      status = progress.status
      await file(progress.filed)
      if (progress.isDone) return 'done'
    }
    await pause(pauseMs, cut)
  }
  signal.throwIfAborted()
  // It may have failed while its vendor was silent.
  if (status === undefined) await patiently(() => session.poll(signal), access, { signal })
  return 'timed-out'
}

/** Apart from the polls, one of which may hang for longer than is left. */
async function warnBefore(cut: AbortSignal, session: AgentSession, { deadlineMs, log }: Watch): Promise<void> {
  const warningMs = deadlineMs - WARNING_SECONDS * 1000
  if (warningMs <= 0) return
  await pause(warningMs, cut)
  for (let pauseMs = FIRST_PAUSE_MS; !cut.aborted; pauseMs = Math.min(pauseMs * 2, session.pollSeconds * 1000)) {
    try {
      await session.say(WARNING, cut)
      return await log({ type: 'warning', message: WARNING })
    } catch (error) {
      // The session may have ended just now, which the next poll shows.
      if (error instanceof VendorError) await log({ type: 'retry', message: error.message })
      else if (!cut.aborted) throw error
    }
    await pause(pauseMs, cut)
  }
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return delay(ms, undefined, { signal }).catch(() => {})
}
