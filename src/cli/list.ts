import { columns } from '../../reporters/columns.js'
import { loadCatalog } from '../catalog/catalog.js'
import { InputError } from '../errors.js'
import { layoutOf } from '../paths.js'

export function list(root: string, { json = false }: { json?: boolean }): void {
  const { entries } = loadCatalog(layoutOf(root))
  const evals = entries.flatMap((entry) => {
    if (entry.kind === 'broken') return []
    const { evalId, mode, capability, difficulty, metricIds, suites, gradedBy } = entry.fixture
    return { evalId, mode, capability, difficulty, metricIds, suites, gradedBy }
  })

  if (json) console.log(JSON.stringify(evals, null, 2))
  else if (entries.length === 0) console.log('There are no evals in evals/. "qa-bench init" adds the bundled ones.')
  else {
    const header = ['Eval', 'Mode', 'Capability', 'Difficulty', 'Graded by', 'Suites']
    const rows = evals.map((each) => [
      each.evalId,
      each.mode,
      each.capability,
      each.difficulty,
      each.gradedBy,
      each.suites.join(', '),
    ])
    console.log(columns([header, ...rows]).join('\n'))
  }

  const problems = entries.flatMap((entry) => (entry.kind === 'broken' ? entry.problem : []))
  if (problems.length > 0) throw new InputError(problems.join('\n'))
}
