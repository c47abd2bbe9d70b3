import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('approval-rules-suite', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'approval-own-claim-in-finance',
        'allowance-used-by-resubmitted-claim',
        'cover-lowers-own-limit',
        'bulk-in-request-order',
        'bulk-carries-spending-across-months',
        'bulk-decides-cancelled-selection',
        'live-departed-row-stays-selected',
        'live-partial-batch-not-announced',
        'live-stops-after-link',
        'live-ignores-other-pages',
      ],
      refactors: ['data', 'latency'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
