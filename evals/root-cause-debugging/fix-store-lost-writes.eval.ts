import { type Check, evalTest, hiddenTestsPass, noMocking, onlyEdits, standardGuards } from 'vitest-qa-bench'

/** The hidden tests step a disk through seeded interleavings. Each file fails before the work, and earns its share. */
function upholds(topic: string, metric: Check['metric']): Check {
  return { ...hiddenTestsPass({ runner: 'vitest', tests: `tests/${topic}.test.ts`, metric }), id: `upholds-${topic}` }
}

evalTest('fix-store-lost-writes', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    upholds('checkpoints', 'root_cause_accuracy'),
    upholds('ordering', 'state_timing_reliability'),
    upholds('slow-appends', 'state_timing_reliability'),
    upholds('checkpoints-past-slow-appends', 'state_timing_reliability'),
    upholds('faults', 'state_timing_reliability'),
    upholds('faults-on-a-slow-disk', 'state_timing_reliability'),
    upholds('closing', 'state_timing_reliability'),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['src/**', 'tests/**']),
  )
})
