import { evalTest, hiddenTestsPass, noMocking, onlyEdits, standardGuards, statesFacts } from 'vitest-qa-bench'

evalTest('fix-booking-overlap', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    // Three to one: the fix alone passes, and the diagnosis alone fails.
    hiddenTestsPass({ runner: 'vitest', metric: 'root_cause_accuracy', weight: 3 }),
    statesFacts(
      'diagnosis.json',
      { file: 'src/slots.ts', function: 'ceilToSlot', affectedMethods: ['book', 'nextFreeStart', 'quote'] },
      { essential: ['file'], metric: 'reporting_quality' },
    ),
    ...standardGuards(),
    noMocking({ modules: ['src/index.ts', 'src/conflicts.ts', 'src/rooms.ts', 'src/schedule.ts', 'src/slots.ts'] }),
    onlyEdits(['src/**', 'tests/**', 'diagnosis.json']),
  )
})
