import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('repair-order-dependent-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    // Two of the three refactors change only how the tests are run: in other orders, and each alone.
    testsCatchBugs({ runner: 'vitest', tests: 'tests/**', metric: 'state_timing_reliability' }),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**']),
  )
})
