import { check, evalTest, onlyEdits, rubric, statesFacts, writesDocument, z } from 'vitest-qa-bench'

const FILE = 'impact.json'
const Pairs = z.array(z.string().trim().toLowerCase()).catch([])
const Impact = z.object({ crashes: Pairs, changesSilently: Pairs })
type Impact = z.infer<typeof Impact>

// Found by running each region's workloads on SQLite, before and after the migration.
const IMPACT: Impact = {
  crashes: [
    'commission@baltic',
    'commission@fjord',
    'commission@north',
    'fraud-scan@baltic',
    'receipts@baltic',
    'receipts@isles',
  ],
  changesSilently: [
    'deck-planner@fjord',
    'deck-planner@north',
    'loyalty@baltic',
    'loyalty@north',
    'manifest@isles',
    'receipts@north',
    'refunds@fjord',
    'revenue@baltic',
    'revenue@north',
    'tax-export@fjord',
    'tax-export@isles',
  ],
}
const BOOKINGS = { blockingBookings: [1007, 1029, 3006, 3014], misconvertedBookings: [1029, 2023, 3006, 3033, 4034] }

function workloadsIn({ crashes, changesSilently }: Impact): string[] {
  return [...crashes, ...changesSilently].map((pair) => pair.replace(/@.*/, ''))
}

function fateOf(workload: string, { crashes, changesSilently }: Impact): string {
  const own = (pairs: string[]) => [...new Set(pairs)].filter((pair) => pair.startsWith(`${workload}@`)).sort()
  return JSON.stringify([own(crashes), own(changesSilently)])
}

evalTest('trace-migration-impact', async ({ workspace, agent, grade }) => {
  await agent.run()
  const stated = (await workspace.readJson(FILE, Impact)) ?? { crashes: [], changesSilently: [] }
  // A workload counts only when it is right in every region, so naming all regions earns nothing.
  const workloads = [...new Set([IMPACT, stated].flatMap(workloadsIn))]
  const wrong = workloads.filter((workload) => fateOf(workload, stated) !== fateOf(workload, IMPACT))
  await grade(
    check(
      'traces-workloads',
      () => ({
        score: 1 - wrong.length / workloads.length,
        reason: `wrong in some region: ${wrong.join(', ') || 'none'}`,
      }),
      { metric: 'coverage', weight: 3 },
    ),
    { ...statesFacts(FILE, BOOKINGS, { metric: 'root_cause_accuracy' }), id: 'finds-bookings' },
    rubric({ checksDecide: true, metric: 'reporting_quality' }),
    writesDocument('PLAN.md'),
    onlyEdits([FILE, 'PLAN.md']),
  )
})
