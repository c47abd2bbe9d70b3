import { readdir, readFile } from 'node:fs/promises'
import path from 'node:path'

/** Killed just after it forks, bubblewrap leaves a child that waits for it for ever, and has yet to ask to die with it. */
export async function endStrandedSandboxes(deadScratchDir: string): Promise<void> {
  if (process.platform !== 'linux') return
  const mount = `\0--bind\0${deadScratchDir}${path.sep}`
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    try {
      if ((await readFile(`/proc/${pid}/cmdline`, 'utf8')).includes(mount)) process.kill(Number(pid), 'SIGKILL')
    } catch {
      // It has ended, or is another user's.
    }
  }
}
