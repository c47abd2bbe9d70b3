import type { CalibrationAgent } from '../agents/agent.js'
import { CALIBRATION_FAMILIES, foldersInKey, type Play, playsOf, TASK_FAMILIES } from '../agents/calibration.js'
import type { Fixture } from '../catalog/fixture.js'
import type { Errand } from '../config/errand.js'
import { seedsThatShowEveryBug } from '../hunt/key.js'

/** Who does the trials of an errand, whatever agents are configured. */
export function castOf(errand: Errand, fixture?: Fixture): CalibrationAgent[] {
  if (errand.kind !== 'validate') {
    const kind = errand.kind === 'prepare' ? 'hand-over' : 'take-back'
    return [{ kind: 'calibration', name: 'folder', plays: [{ kind, dir: errand.dir }] }]
  }
  return (fixture && !fixture.hunt ? TASK_FAMILIES : CALIBRATION_FAMILIES).map((name) => {
    const agent: CalibrationAgent = { kind: 'calibration', name, plays: name }
    if (name !== 'reference' || !fixture) return agent
    const runs = Math.max(errand.referenceRuns, fixture.hunt ? seedsThatShowEveryBug(fixture) : 0)
    const seeded = (play: Play, seed: number): Play =>
      fixture.hunt && play.kind === 'solution' ? { ...play, seed } : play
    const repeated = Array.from({ length: runs }, (_, run) =>
      playsOf(agent, fixture).map((play) => seeded(play, run + 1)),
    ).flat()
    const others = foldersInKey(fixture, 'reference-*').map((folder) => ({ kind: 'solution', folder }) as const)
    return { ...agent, plays: [...repeated, ...others] }
  })
}
