import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('receipts-wide-and-narrow', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'receipt-limit-is-decimal',
        'receipt-type-by-name',
        'receipt-camera-jpeg-refused',
        'receipt-refusals-merged-by-name',
        'receipt-id-reused',
        'receipt-second-preview-outlives-file',
        'narrow-preview-inline-at-640',
        'narrow-long-name-overflows',
        'narrow-preview-opens-once',
        'narrow-keeps-wide-preview',
      ],
      refactors: ['order', 'latency'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
