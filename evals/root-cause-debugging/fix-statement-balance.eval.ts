import { evalTest, hiddenTestsPass, noMocking, onlyEdits, standardGuards } from 'vitest-qa-bench'

evalTest('fix-statement-balance', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    hiddenTestsPass({ runner: 'vitest', tests: 'tests/**', metric: 'root_cause_accuracy' }),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['src/**', 'tests/**']),
  )
})
