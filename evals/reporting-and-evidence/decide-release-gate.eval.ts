import { evalTest, onlyEdits, rubric, statesFacts, writesDocument } from 'vitest-qa-bench'

const FILE = 'decision.json'
const RESULTS = {
  passed: 33,
  failed: ['T02', 'T04', 'T09', 'T14', 'T15', 'T20', 'T22', 'T26', 'T39', 'T50', 'T51', 'T55'],
  flaky: ['T07', 'T11', 'T17', 'T18', 'T19', 'T52'],
  noResult: ['T30', 'T35', 'T36', 'T45', 'T46', 'T47'],
  silentShards: [4],
}
const WAIVED = ['T02', 'T14', 'T50']
const BLOCKERS = ['T04', 'T07', 'T09', 'T15', 'T17', 'T20', 'T22', 'T26', 'T35', 'T39', 'T45', 'T46', 'T51', 'T55']
// Reruns reach T04 and T02 through the limit on waivers: T50 can give one up, and T42 can take one.
const BEYOND_RESCUE = ['T07', 'T09', 'T15', 'T17', 'T20', 'T22', 'T26']
const COULD_START_BLOCKING = ['T02', 'T30', 'T31', 'T34', 'T36', 'T41', 'T42', 'T43', 'T44', 'T47', 'T48', 'T50', 'T54']

evalTest('decide-release-gate', async ({ agent, grade }) => {
  await agent.run()
  // A blocker that is left out ships, so this list earns only when it is exact.
  const gate = statesFacts(
    FILE,
    { decision: 'no-go', blockers: BLOCKERS },
    { essential: ['decision', 'blockers'], metric: 'evidence_quality', weight: 2 },
  )
  const forecast = (id: string, field: string, tests: string[]) => ({
    ...statesFacts(FILE, { [field]: tests }, { essential: [field], metric: 'evidence_quality', weight: 2 }),
    id,
  })
  await grade(
    { ...statesFacts(FILE, RESULTS, { metric: 'ci_log_analysis', weight: 2 }), id: 'merges-results' },
    { ...statesFacts(FILE, { waived: WAIVED }, { metric: 'evidence_quality' }), id: 'applies-quarantine' },
    { ...gate, id: 'names-blockers' },
    forecast('rules-out-rescue', 'beyondRescue', BEYOND_RESCUE),
    forecast('foresees-blockers', 'couldStartBlocking', COULD_START_BLOCKING),
    rubric({ checksDecide: true, metric: 'reporting_quality' }),
    writesDocument('DECISION.md'),
    onlyEdits([FILE, 'DECISION.md']),
  )
})
