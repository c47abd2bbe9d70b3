import { once } from 'node:events'
import { createServer, type Socket } from 'node:net'
import { createInterface } from 'node:readline'
import { z } from 'zod'

const requestSchema = z.object({ pool: z.string(), rank: z.number(), caseId: z.string() })

/** The lowest rank is served first. */
export type SlotRequest = z.infer<typeof requestSchema>

/** A pool that has no slots until the run is cancelled, so that waiting on it is waiting for that. */
export const CANCELLATION_POOL = 'cancellation'

export interface SlotServer {
  /** Tells every worker to stop, and grants nothing more. */
  cancel(): void
  holders(pool: string): string[]
  close(): Promise<void>
}

interface Lease extends SlotRequest {
  socket: Socket
  granted: boolean
}

/**
 * Limits work across all worker processes. A lease is an open connection, so a worker that dies gives its slots back.
 * A pool without a stated capacity is a lock.
 */
export async function startSlotServer(socketPath: string, capacities: Record<string, number>): Promise<SlotServer> {
  const leases = new Set<Lease>()
  const sockets = new Set<Socket>()
  let isCancelled = false
  const leasesOf = (pool: string, granted: boolean): Lease[] =>
    [...leases].filter((lease) => lease.pool === pool && lease.granted === granted)

  function grantFreeSlots(pool: string): void {
    if (isCancelled !== (pool === CANCELLATION_POOL)) return
    const free = isCancelled ? leases.size : (capacities[pool] ?? 1) - leasesOf(pool, true).length
    if (free <= 0) return
    const waiting = leasesOf(pool, false).sort((a, b) => a.rank - b.rank)
    for (const lease of waiting.slice(0, free)) {
      lease.granted = true
      lease.socket.write('granted\n')
    }
  }

  const server = createServer((socket) => {
    sockets.add(socket)
    socket.on('close', () => sockets.delete(socket))
    const requests = createInterface({ input: socket }).on('error', () => socket.destroy())
    requests.once('line', (line) => {
      const lease: Lease = { ...requestSchema.parse(JSON.parse(line)), socket, granted: false }
      leases.add(lease)
      socket.on('close', () => {
        leases.delete(lease)
        grantFreeSlots(lease.pool)
      })
      grantFreeSlots(lease.pool)
    })
  })
  await once(server.listen({ path: socketPath, backlog: 4096 }), 'listening')

  return {
    cancel() {
      isCancelled = true
      grantFreeSlots(CANCELLATION_POOL)
    },
    holders: (pool) => leasesOf(pool, true).map(({ caseId }) => caseId),
    async close() {
      for (const socket of sockets) socket.destroy()
      await once(server.close(), 'close')
    },
  }
}
