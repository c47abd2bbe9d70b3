import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('repair-search-race', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      tests: ['tests/search.spec.ts'],
      bugs: ['search-matches-any-word', 'search-keeps-old-results'],
      refactors: ['latency', 'order'],
      metric: 'state_timing_reliability',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
