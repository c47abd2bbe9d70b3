// Runs an unsealed command, and ends all it started when it exits or when the harness goes away.
// Usage: supervisor.js <command> [arguments...], with descriptor 4 open for as long as the command may live.
import { execFileSync, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { Socket } from 'node:net'
import { constants } from 'node:os'
import { setTimeout as delay } from 'node:timers/promises'

interface RunningProcess {
  pid: number
  parent: number
  group: number
  marked: boolean
}

// A daemon leaves its process group and its parent, but it keeps its environment.
const MARKER_NAME = 'PROCESS_TREE_ID'
const marker = randomUUID()

const [command = '', ...args] = process.argv.slice(2)
const child = spawn(command, args, {
  detached: true,
  stdio: [0, 1, 2, 3],
  env: { ...process.env, [MARKER_NAME]: marker },
})
let descendants = new Set<number>()

function listOnLinux(): RunningProcess[] {
  const read = (pid: string, name: string): string => {
    try {
      return readFileSync(`/proc/${pid}/${name}`, 'latin1')
    } catch {
      return ''
    }
  }
  return readdirSync('/proc').flatMap((pid) => {
    const stat = /^\d+$/.test(pid) ? read(pid, 'stat') : ''
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    if (!state || state === 'Z') return []
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      marked: read(pid, 'environ').includes(marker),
    }
  })
}

function listWithPs(): RunningProcess[] {
  const table = execFileSync('/bin/ps', ['-xEww', '-o', 'pid=,ppid=,pgid=,stat=,command='], { maxBuffer: 2 ** 28 })
  return String(table)
    .split('\n')
    .flatMap((line) => {
      const [pid, parent, group, state] = line.trim().split(/\s+/, 4)
      if (!state || state.startsWith('Z')) return []
      return { pid: Number(pid), parent: Number(parent), group: Number(group), marked: line.includes(marker) }
    })
}

function findDescendants(): Set<number> {
  const running = process.platform === 'linux' ? listOnLinux() : listWithPs()
  const isOurs = ({ pid, group, marked }: RunningProcess): boolean =>
    marked || group === child.pid || descendants.has(pid)
  const found = new Set(running.filter(isOurs).map(({ pid }) => pid))
  for (const pid of found) {
    for (const other of running) if (other.parent === pid) found.add(other.pid)
  }
  descendants = found
  return found
}

function signal(pids: Iterable<number>, name: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name)
    } catch {
      // It ended by itself.
    }
  }
}

async function endAll(exitCode: number): Promise<never> {
  for (let round = 0; round < 100 && findDescendants().size > 0; round++) {
    signal(descendants, 'SIGKILL')
    await delay(10)
  }
  process.exit(exitCode)
}

const KILLED = 128 + constants.signals.SIGKILL

// Remembers children that clear their environment, before their parent exits and the trail is lost.
setInterval(findDescendants, 500)
process.on('SIGTERM', () => signal(findDescendants(), 'SIGTERM'))
child.on('exit', (code, name) => endAll(code ?? 128 + constants.signals[name ?? 'SIGKILL']))
child.on('error', (error) => {
  console.error(`${command}: ${error.message}`)
  process.exit(127)
})
new Socket({ fd: 4 })
  .on('error', () => endAll(KILLED))
  .on('close', () => endAll(KILLED))
  .resume()
