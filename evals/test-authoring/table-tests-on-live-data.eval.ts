import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('table-tests-on-live-data', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'table-last-page-unreachable',
        'table-range-ends-past-count',
        'table-total-of-one-page',
        'table-amount-sorted-as-text',
        'table-sorts-only-the-page',
      ],
      refactors: ['data', 'order'],
      metric: 'assertion_quality',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
