import type { CalibrationAgent } from '../agents/agent.js'
import { CALIBRATION_FAMILIES, foldersInKey, playsOf } from '../agents/calibration.js'
import type { Fixture } from '../catalog/fixture.js'
import type { Errand } from '../config/errand.js'

/** Who does the trials of an errand, whatever agents are configured. */
export function castOf(errand: Errand, fixture?: Fixture): CalibrationAgent[] {
  if (errand.kind !== 'validate') {
    const kind = errand.kind === 'prepare' ? 'hand-over' : 'take-back'
    return [{ kind: 'calibration', name: 'folder', plays: [{ kind, dir: errand.dir }] }]
  }
  return CALIBRATION_FAMILIES.map((name) => {
    const agent: CalibrationAgent = { kind: 'calibration', name, plays: name }
    if (name !== 'reference' || !fixture) return agent
    const repeated = Array.from({ length: errand.referenceRuns }, () => playsOf(agent, fixture)).flat()
    const others = foldersInKey(fixture, 'reference-*').map((folder) => ({ kind: 'solution', folder }) as const)
    return { ...agent, plays: [...repeated, ...others] }
  })
}
