import { constants } from 'node:fs'
import { open } from 'node:fs/promises'

export const MAX_LINE_BYTES = 16 * 1024 * 1024

const NEWLINE = 0x0a

/**
 * The lines of a regular file that an agent wrote, in bounded memory: a longer line comes as `undefined`.
 * Anything else at that path, such as a link or a FIFO, has no lines.
 */
export async function* linesOf(file: string): AsyncGenerator<string | undefined> {
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => {})
  if (!handle) return
  try {
    if (!(await handle.stat()).isFile()) return
    let parts: Buffer[] = []
    let length = 0
    const take = (): string | undefined => {
      const line = length > MAX_LINE_BYTES ? undefined : Buffer.concat(parts).toString().trimEnd()
      parts = []
      length = 0
      return line
    }
    for await (const chunk of handle.createReadStream({ autoClose: false }) as AsyncIterable<Buffer>) {
      for (let start = 0; start < chunk.length; ) {
        const newline = chunk.indexOf(NEWLINE, start)
        const end = newline === -1 ? chunk.length : newline
        length += end - start
        if (length <= MAX_LINE_BYTES) parts.push(chunk.subarray(start, end))
        if (newline !== -1) yield take()
        start = end + 1
      }
    }
    if (length > 0) yield take()
  } finally {
    await handle.close()
  }
}
