import { existsSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import type { Fixture } from '../catalog/fixture.js'
import { displayPath } from '../paths.js'
import { byNaturalOrder } from '../text.js'
import type { CalibrationAgent } from './agent.js'

export const CALIBRATION_FAMILIES = ['reference', 'noop', 'wrong'] as const

/** What a calibration agent does in one trial. `folder` is relative to the key. */
export type Play = { kind: 'solution'; folder: string } | { kind: 'nothing' } | { kind: 'missing'; reason: string }

export function playsOf(agent: CalibrationAgent, fixture: Fixture): Play[] {
  if (agent.plays === 'noop') return [{ kind: 'nothing' }]
  const wanted = agent.plays === 'reference' ? 'reference' : path.posix.join('wrong', agent.only ?? '')
  const folders = wanted === 'wrong' ? wrongSolutions(fixture) : [wanted]
  const present = folders.filter((folder) => existsSync(path.join(fixture.keyDir, folder)))
  if (present.length > 0) return present.map((folder) => ({ kind: 'solution', folder }))
  return [{ kind: 'missing', reason: `there is no solution in ${displayPath(path.join(fixture.keyDir, wanted))}` }]
}

function wrongSolutions(fixture: Fixture): string[] {
  return globSync('wrong/*', { cwd: fixture.keyDir, onlyDirectories: true, expandDirectories: false })
    .map((folder) => folder.replace(/\/$/, ''))
    .sort(byNaturalOrder)
}
