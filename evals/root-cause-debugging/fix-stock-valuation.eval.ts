import { evalTest, hiddenTestsPass, noMocking, onlyEdits, standardGuards } from 'vitest-qa-bench'

/** One file of hidden tests for each cause. Each fails before the work, and earns its share. */
const CAUSES = ['order', 'lots', 'shares', 'counts', 'charges', 'rebates', 'voids', 'periods', 'totals', 'sequences']

evalTest('fix-stock-valuation', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    ...CAUSES.map((cause) => ({
      ...hiddenTestsPass({
        runner: 'vitest',
        tests: [`tests/${cause}.test.ts`, 'tests/basics.test.ts'],
        metric: 'root_cause_accuracy',
      }),
      id: `fixes-${cause}`,
    })),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['src/**', 'tests/**']),
  )
})
