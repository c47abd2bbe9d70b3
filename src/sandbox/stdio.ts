import { execFile } from 'node:child_process'
import { closeSync, constants, openSync, writeFileSync } from 'node:fs'
import { Socket } from 'node:net'
import path from 'node:path'
import type { Readable } from 'node:stream'
import { promisify } from 'node:util'

export interface Stdio {
  forChild: [stdin: number, stdout: number, stderr: number]
  stdout: Readable
  stderr: Readable
  /** Call once the child has its copies. */
  release(): void
}

/** Node's pipes are sockets, which Linux refuses to open again as `/dev/stdin` or `/dev/stderr`. Scripts do just that. */
export async function reopenableStdio(dir: string, input: string): Promise<Stdio> {
  const [stdin, stdout, stderr] = [path.join(dir, 'stdin'), path.join(dir, 'stdout'), path.join(dir, 'stderr')]
  writeFileSync(stdin, input)
  await promisify(execFile)('mkfifo', [stdout, stderr])
  // Opening a FIFO to write waits for a reader, so the readers come first.
  const readers = { stdout: readerOf(stdout), stderr: readerOf(stderr) }
  const forChild: Stdio['forChild'] = [openSync(stdin, 'r'), openSync(stdout, 'w'), openSync(stderr, 'w')]
  return { ...readers, forChild, release: () => forChild.map((fd) => closeSync(fd)) }
}

function readerOf(fifo: string): Readable {
  return new Socket({ fd: openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK), readable: true, writable: false })
}
