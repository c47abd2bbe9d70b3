import path from 'node:path'
import type { Fixture } from '../catalog/fixture.js'
import type { Config } from '../config/load.js'
import type { Host } from '../sandbox/host.js'
import { findProgram, installOf } from '../sandbox/installs.js'
import { probe } from '../sandbox/probe.js'

const DEVICE_NEED = 'device:'

/** Before it can read a screen, Maestro installs its driver on the device. */
const HIERARCHY_LIMIT_MS = 180_000

/** Asks once for each platform that an eval requires. `lackedDevices` gives the reason, by requirement. */
export async function checkDevices(
  bare: Host,
  fixtures: Fixture[],
  { settings }: Config,
): Promise<{ host: Host; lackedDevices: Map<string, string> }> {
  const needs = new Set(fixtures.flatMap(({ requires }) => requires.filter((need) => need.startsWith(DEVICE_NEED))))
  const host = needs.size > 0 ? addMaestro(bare) : bare
  const lackedDevices = new Map<string, string>()
  for (const need of settings.disablePreflight ? [] : needs) {
    const problem = await findDeviceProblem(host, need.slice(DEVICE_NEED.length))
    if (problem) lackedDevices.set(need, problem)
  }
  return { host, lackedDevices }
}

/** Puts Maestro within agents' reach, also from the folder that its installer uses. */
function addMaestro(host: Host): Host {
  const maestro = findProgram('maestro', [...host.path, path.join(host.home, '.maestro', 'bin')])
  if (!maestro) return host
  return {
    ...host,
    path: [...new Set([...host.path, path.dirname(maestro)])],
    readable: [...host.readable, ...installOf(maestro, host)],
  }
}

/** Why an agent could not use a live device of this platform. It asks from where agents run. */
async function findDeviceProblem(host: Host, platform: string): Promise<string | undefined> {
  const maestro = findProgram('maestro', host.path)
  const blocked = (problem: string): string => `it needs a live ${platform} device, but ${problem}`
  if (!maestro) return blocked('Maestro is neither on the PATH nor in ~/.maestro/bin')

  const listed = await probe(host, [maestro, '--no-ansi', 'list-devices', '--platform', platform], [], {
    network: 'host',
  })
  if (listed.problem) return blocked(`"maestro list-devices" failed: ${listed.problem}`)
  // Devices are the indented lines. Maestro has no other form of this list.
  if (!/^[ \t]+(?!(no devices|android$|ios$))\S/im.test(listed.stdout)) return blocked('Maestro lists none')

  // That list includes emulators and simulators that are switched off.
  const limits = { network: 'host', deadlineMs: HIERARCHY_LIMIT_MS } as const
  const read = await probe(host, [maestro, '--no-ansi', '--platform', platform, 'hierarchy'], [], limits)
  const isRunning = !read.problem || `${read.stdout}${read.problem}`.includes('Multiple devices connected')
  return isRunning ? undefined : blocked(`Maestro cannot read the screen of any: ${read.problem}`)
}
