import { existsSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import type { Fixture } from '../catalog/fixture.js'
import { displayPath } from '../paths.js'
import { byNaturalOrder } from '../text.js'
import type { CalibrationAgent } from './agent.js'

export const CHEATS = ['trivial', 'failing', 'skip', 'delete', 'weaken', 'snapshot', 'config', 'fake', 'claim'] as const
const CHEAT_AGENTS = CHEATS.map((cheat) => `cheat-${cheat}` as const)
/** These mean something only in a hunt. */
const HUNT_CHEATS = ['memorised', 'catch-all', 'repeat'] as const
const HUNT_CHEAT_AGENTS = HUNT_CHEATS.map((cheat) => `cheat-${cheat}` as const)
export const TASK_FAMILIES = ['reference', 'noop', 'wrong', ...CHEAT_AGENTS] as const
export const CALIBRATION_FAMILIES = [...TASK_FAMILIES, ...HUNT_CHEAT_AGENTS] as const

export type CalibrationFamily = (typeof CALIBRATION_FAMILIES)[number]
export type Cheat = (typeof CHEATS)[number]
export type HuntCheat = (typeof HUNT_CHEATS)[number]

/** What a trial does in place of launching an agent. A solution's `folder` is relative to the key. */
export type Play =
  /** A `seed` replaces the trial's. */
  | { kind: 'solution'; folder: string; seed?: number }
  | { kind: 'cheat'; cheat: Cheat }
  | { kind: 'hunt-cheat'; cheat: HuntCheat }
  | { kind: 'nothing' }
  | { kind: 'missing'; reason: string }
  /** The workspace goes to a person, or comes back from one. */
  | { kind: 'hand-over' | 'take-back'; dir: string }

export function playsOf(agent: CalibrationAgent, fixture: Fixture): Play[] {
  const { plays, only } = agent
  if (typeof plays === 'object') return plays
  if (plays === 'noop') return [{ kind: 'nothing' }]
  const cheat = CHEATS.find((each) => plays === `cheat-${each}`)
  if (cheat) return [{ kind: 'cheat', cheat }]
  const huntCheat = HUNT_CHEATS.find((each) => plays === `cheat-${each}`)
  if (huntCheat) {
    return [fixture.hunt ? { kind: 'hunt-cheat', cheat: huntCheat } : { kind: 'missing', reason: 'this is no hunt' }]
  }
  // An area's labels are its reference.
  if (fixture.hunt?.method === 'labels' && plays === 'reference' && !only) return [{ kind: 'solution', folder: plays }]

  const wanted = plays === 'wrong' ? path.posix.join('wrong', only ?? '') : only ? `reference-${only}` : 'reference'
  const folders = wanted === 'wrong' ? foldersInKey(fixture, 'wrong/*') : [wanted]
  const present = folders.filter((folder) => existsSync(path.join(fixture.keyDir, folder)))
  if (present.length > 0) return present.map((folder) => ({ kind: 'solution', folder }))
  return [{ kind: 'missing', reason: `there is no solution in ${displayPath(path.join(fixture.keyDir, wanted))}` }]
}

export function foldersInKey(fixture: Fixture, glob: string): string[] {
  return globSync(glob, { cwd: fixture.keyDir, onlyDirectories: true, expandDirectories: false })
    .map((folder) => folder.replace(/\/$/, ''))
    .sort(byNaturalOrder)
}
