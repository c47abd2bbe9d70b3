import { once, setMaxListeners } from 'node:events'
import { connect, type Socket } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { hasCode } from '../errors.js'
import { CANCELLATION_POOL, type SlotRequest } from './server.js'

export type Release = () => void

/** Waits for a slot, however long that takes. No deadline runs meanwhile. */
export async function acquireSlot(socketPath: string, request: SlotRequest, signal: AbortSignal): Promise<Release> {
  const socket = await connectWhenAccepting(socketPath, signal)
  const release: Release = () => void socket.destroy()
  socket
    .on('error', release)
    .on('end', () => socket.destroy(new Error('The run ended while a trial waited for a slot')))
  try {
    socket.write(`${JSON.stringify(request)}\n`)
    await once(socket, 'data', { signal })
    return release
  } catch (error) {
    release()
    throw error
  }
}

const cancellations = new Map<string, AbortSignal>()

/**
 * Aborts when the run is cancelled or over. A test's own signal will not do:
 * once one concurrent test has ended, Vitest 4.1 no longer cancels those that started after it.
 */
export function cancellationOf(socketPath: string): AbortSignal {
  const known = cancellations.get(socketPath)
  if (known) return known
  const controller = new AbortController()
  const abort = (): void => controller.abort(new Error('The run was cancelled'))
  // Every trial, slot request and process of this worker listens.
  setMaxListeners(0, controller.signal)
  acquireSlot(socketPath, { pool: CANCELLATION_POOL, rank: 0, caseId: '' }, controller.signal).then(abort, abort)
  cancellations.set(socketPath, controller.signal)
  return controller.signal
}

/** A burst of trials can fill the listen queue, which macOS caps at 128. */
export async function connectWhenAccepting(socketPath: string, signal?: AbortSignal): Promise<Socket> {
  for (let attempt = 1; ; attempt++) {
    const socket = connect(socketPath)
    try {
      await once(socket, 'connect')
      return socket
    } catch (error) {
      // Linux says EAGAIN only while the server lives. A refusal may be for good.
      if (!hasCode(error, 'EAGAIN') && (attempt >= 200 || !hasCode(error, 'ECONNREFUSED'))) throw error
      await delay(50, undefined, { signal })
    }
  }
}
