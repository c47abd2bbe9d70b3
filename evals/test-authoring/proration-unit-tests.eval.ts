import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('proration-unit-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'coverage' }),
    ...standardGuards(),
    noMocking({ modules: ['src/index.ts', 'src/calendar.ts', 'src/errors.ts', 'src/period.ts', 'src/prorate.ts'] }),
    onlyEdits(['tests/**']),
  )
})
