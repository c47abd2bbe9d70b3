import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('approval-rules-suite', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'approval-own-claim-in-finance',
        'approval-billable-skips-limit',
        'approval-count-stops-at-ten',
        'allowance-of-current-month',
        'allowance-never-given-back',
        'cover-lowers-own-limit',
        'bulk-in-request-order',
        'bulk-ignores-equipment-rule',
        'bulk-manager-clears-finance-queue',
        'bulk-reject-drops-reason',
        'live-batch-not-announced',
        'live-cover-not-announced',
        'live-departed-row-stays-selected',
        'live-update-returns-to-first-page',
      ],
      refactors: ['data', 'latency'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
