import { check, evalTest, onlyEdits, rubric, statesFacts, writesDocument, z } from 'vitest-qa-bench'

const FILE = 'impact.json'
const Pairs = z.array(z.string().trim().toLowerCase()).catch([])
const Impact = z.object({ crashes: Pairs, changesSilently: Pairs, atRisk: Pairs })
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
  // key/reference/PLAN.md gives a booking for each.
  atRisk: [
    'churn-alert@baltic',
    'churn-alert@isles',
    'deck-planner@baltic',
    'deck-planner@isles',
    'fare-watch@baltic',
    'fare-watch@fjord',
    'fraud-scan@fjord',
    'fraud-scan@north',
    'gate-codes@baltic',
    'gate-codes@isles',
    'group-desk@baltic',
    'group-desk@isles',
    'harbour-dues@baltic',
    'harbour-dues@isles',
    'insurance@baltic',
    'insurance@isles',
    'lounge@baltic',
    'lounge@fjord',
    'manifest@baltic',
    'receipts@fjord',
    'refunds@baltic',
    'revenue@fjord',
    'revenue@isles',
    'second-ramp@isles',
    'second-ramp@north',
  ],
}
const BOOKINGS = { blockingBookings: [1007, 1029, 3006, 3014], misconvertedBookings: [1029, 2023, 3006, 3033, 4034] }

/** A workload counts only when it is right in every region, so naming all regions earns nothing. */
function shareRight(stated: Impact, lists: (keyof Impact)[]): { score: number; reason: string } {
  const pairs = [IMPACT, stated].flatMap((impact) => lists.flatMap((list) => impact[list]))
  const workloads = [...new Set(pairs.map((pair) => pair.replace(/@.*/, '')))]
  const fateOf = (workload: string, impact: Impact): string =>
    JSON.stringify(
      lists.map((list) => [...new Set(impact[list])].filter((pair) => pair.startsWith(`${workload}@`)).sort()),
    )
  const wrong = workloads.filter((workload) => fateOf(workload, stated) !== fateOf(workload, IMPACT))
  return { score: 1 - wrong.length / workloads.length, reason: `wrong in some region: ${wrong.join(', ') || 'none'}` }
}

evalTest('trace-migration-impact', async ({ workspace, agent, grade }) => {
  await agent.run()
  const stated = (await workspace.readJson(FILE, Impact)) ?? { crashes: [], changesSilently: [], atRisk: [] }
  await grade(
    check('traces-workloads', () => shareRight(stated, ['crashes', 'changesSilently']), {
      metric: 'coverage',
      weight: 2,
    }),
    check('finds-latent-risks', () => shareRight(stated, ['atRisk']), { metric: 'coverage', weight: 4 }),
    { ...statesFacts(FILE, BOOKINGS, { metric: 'root_cause_accuracy' }), id: 'finds-bookings' },
    rubric({ checksDecide: true, metric: 'reporting_quality' }),
    writesDocument('PLAN.md'),
    onlyEdits([FILE, 'PLAN.md']),
  )
})
