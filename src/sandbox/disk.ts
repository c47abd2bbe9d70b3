import { statfs } from 'node:fs/promises'

const LEAST_FREE_BYTES = 8 * 2 ** 20
const LOOK_EVERY_MS = 250

/** Infinite on a file system that gives no sizes. */
export async function freeBytesIn(dir: string): Promise<number> {
  const { bavail, bsize, blocks } = await statfs(dir)
  return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY
}

async function isFull(dir: string): Promise<boolean> {
  return (await freeBytesIn(dir)) < LEAST_FREE_BYTES
}

export function fullDiskError(dir: string): Error {
  return Object.assign(new Error(`No space is left in ${dir}`), { code: 'ENOSPC' })
}

export async function assertRoomIn(dir: string): Promise<void> {
  if (await isFull(dir)) throw fullDiskError(dir)
}

/** An agent or a test that cannot write just fails, and would be scored for it. Whoever filled the disk may clear up first. */
export async function watchingForFullDisk<Result>(
  dir: string,
  work: () => Promise<Result>,
): Promise<{ result: Result; wasFull: boolean }> {
  let wasFull = false
  const look = async (): Promise<void> => {
    if (await isFull(dir)) wasFull = true
  }
  // The last look reports a folder that cannot be read.
  const timer = setInterval(() => look().catch(() => {}), LOOK_EVERY_MS)
  try {
    const result = await work()
    await look()
    return { result, wasFull }
  } finally {
    clearInterval(timer)
  }
}

/** Throws if the disk was full at any time during the work. */
export async function withRoomIn<Result>(dir: string, work: () => Promise<Result>): Promise<Result> {
  const { result, wasFull } = await watchingForFullDisk(dir, work)
  if (wasFull) throw fullDiskError(dir)
  return result
}
