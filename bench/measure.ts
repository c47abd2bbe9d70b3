import { readdirSync, readFileSync } from 'node:fs'
import { cpus } from 'node:os'

// A sandbox's processes are not counted among their parent's children, so this is the whole machine's. Keep it idle.
const busySeconds = () => cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0) / 1000

function statusOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8')
  } catch {
    return ''
  }
}

/** The highest resident size so far of any process that was started after this one. Linux only. */
function peakMiB() {
  const later = readdirSync('/proc').filter((name) => Number(name) > process.pid)
  return Math.max(0, ...later.map((pid) => Number(/VmHWM:\s+(\d+)/.exec(statusOf(pid))?.[1] ?? 0) / 1024))
}

export async function measure(work, { memory = false } = {}) {
  let mebibytes = 0
  const sampling = memory && setInterval(() => (mebibytes = Math.max(mebibytes, peakMiB())), 100)
  const [startedAt, busy] = [performance.now(), busySeconds()]
  const result = await work().finally(() => clearInterval(sampling))
  return { result, wall: (performance.now() - startedAt) / 1000, cpu: busySeconds() - busy, mebibytes }
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export function printRatio(what, ours, theirs, unit, target) {
  const [a, b] = [ours, theirs].map((value) => `${value.toPrecision(3)} ${unit}`)
  console.log(`  ${what}: ${a} against ${b} = ${(ours / theirs).toFixed(2)}× (target: ${target}× or less)`)
}
