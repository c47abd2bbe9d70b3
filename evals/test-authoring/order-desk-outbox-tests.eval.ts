import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('order-desk-outbox-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'state_timing_reliability' }),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**']),
  )
})
