import { readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises'
import { hostname } from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { hasCode, InputError } from '../errors.js'
import { parseObject } from '../json-file.js'
import { askAt } from '../sandbox/lifeline.js'
import { oneLine } from '../text.js'

const LOCK_FILE = /^\.lock-(\d+)$/
const HEARTBEAT_MS = 10_000
/** After this long without a heartbeat, a process on another machine is taken to be dead. */
const SILENCE_SECONDS = 60

const holderSchema = z.object({ host: z.string(), pid: z.int(), lifeline: z.string() })

/**
 * Keeps a second process out of a run, and gives a function that lets it in. A dead process's lock is not removed
 * but outnumbered, so that of two processes that find it, only one goes on.
 */
export async function lockRun(runDir: string, lifeline: string): Promise<() => Promise<void>> {
  const fileOf = (number: number): string => path.join(runDir, `.lock-${number}`)
  const refuse = (holder: string): never => {
    throw new InputError(
      `The run "${path.basename(runDir)}" is in use by ${holder}. Wait for it to end, or choose another BENCHMARK_RUN_ID.`,
    )
  }
  const numbers = (await readdir(runDir)).flatMap((name) => LOCK_FILE.exec(name)?.[1] ?? []).map(Number)
  const last = Math.max(0, ...numbers)
  const holder = last > 0 ? await livingHolderOf(fileOf(last)) : undefined
  if (holder) refuse(holder)

  const own = fileOf(last + 1)
  try {
    await writeFile(own, JSON.stringify({ host: hostname(), pid: process.pid, lifeline }), { flag: 'wx' })
  } catch (error) {
    if (hasCode(error, 'EEXIST')) refuse('another process')
    await rm(own, { force: true })
    throw error
  }
  const heartbeat = setInterval(() => utimes(own, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref()
  return async () => {
    clearInterval(heartbeat)
    for (const number of [...numbers, last + 1]) await rm(fileOf(number), { force: true })
  }
}

async function livingHolderOf(file: string): Promise<string | undefined> {
  const [content, stats] = await Promise.all([readFile(file, 'utf8'), stat(file)]).catch(() => [])
  if (!stats) return undefined
  const holder = holderSchema.safeParse(parseObject(content ?? '')).data
  const silentMs = Date.now() - stats.mtimeMs
  // It is being written, or its writer was killed just then.
  if (!holder) return silentMs < 1000 ? 'another process' : undefined
  if (holder.host === hostname())
    return (await askAt(holder.lifeline)) === 'alive' ? `process ${holder.pid}` : undefined
  const where = `process ${holder.pid} on ${oneLine(holder.host, 100)}, or was less than ${SILENCE_SECONDS} s ago`
  return silentMs < SILENCE_SECONDS * 1000 ? where : undefined
}
