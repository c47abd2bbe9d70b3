import { once } from 'node:events'
import { rename } from 'node:fs/promises'
import { connect, createServer } from 'node:net'
import { hasCode } from '../errors.js'

// A socket answers for exactly as long as its process lives, which a process id does not show: ids are used again.

/** Gives a function that stops answering. */
export async function answerAt(socketPath: string): Promise<() => void> {
  const server = createServer((socket) => socket.destroy()).unref()
  // It must never be seen before it answers.
  await once(server.listen(`${socketPath}~`), 'listening')
  await rename(`${socketPath}~`, socketPath)
  return () => void server.close()
}

export async function askAt(socketPath: string): Promise<'alive' | 'dead' | 'absent'> {
  const socket = connect(socketPath)
  try {
    await once(socket, 'connect')
    return 'alive'
  } catch (error) {
    return hasCode(error, 'ECONNREFUSED') ? 'dead' : hasCode(error, 'ENOENT', 'ENOTDIR') ? 'absent' : 'alive'
  } finally {
    socket.destroy()
  }
}
