import { constants } from 'node:fs'
import { mkdir, open, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { StringDecoder } from 'node:string_decoder'

const PART_BYTES = 32_000

// Without O_NONBLOCK, opening a FIFO would wait for ever.
const { O_CREAT, O_NONBLOCK, O_RDONLY, O_TRUNC, O_WRONLY } = constants

export async function readPart(file: string, offset: number): Promise<string> {
  const handle = await open(file, O_RDONLY | O_NONBLOCK)
  try {
    const stats = await handle.stat()
    if (!stats.isFile()) throw new Error(`${file} is not a regular file.`)
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(PART_BYTES), 0, PART_BYTES, offset)
    if (offset + bytesRead >= stats.size) return buffer.toString('utf8', 0, bytesRead)
    // The decoder holds back a character that the cut would split.
    const text = new StringDecoder().write(buffer.subarray(0, bytesRead))
    const next = offset + Math.min(bytesRead, Buffer.byteLength(text))
    return `${text}\n[The file has ${stats.size} bytes. Read on with offset ${next}.]`
  } finally {
    await handle.close()
  }
}

export async function write(file: string, content: string): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true })
  await writeFile(file, content, { flag: O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK })
}
