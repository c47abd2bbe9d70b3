import { statfs } from 'node:fs/promises'

const LEAST_FREE_BYTES = 8 * 2 ** 20

/** An agent or a test that cannot write just fails, and would be scored for it. Ask before its folders are removed. */
export async function assertRoomIn(dir: string): Promise<void> {
  const { bavail, bsize, blocks } = await statfs(dir)
  // Some file systems give no sizes.
  if (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES)
    throw Object.assign(new Error(`No space is left in ${dir}`), { code: 'ENOSPC' })
}
