import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('receipts-wide-and-narrow', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'receipt-limit-is-decimal',
        'receipt-type-by-name',
        'receipt-duplicate-by-name',
        'receipt-refusal-stops-batch',
        'receipt-preview-shows-first-image',
        'receipt-preview-outlives-file',
        'narrow-preview-inline-at-640',
        'narrow-long-name-overflows',
        'narrow-remove-hidden',
      ],
      refactors: ['order', 'latency'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
