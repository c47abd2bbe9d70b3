import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('coupon-browser-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'coupon-percent-rounds-down',
        'coupon-minimum-exclusive',
        'coupon-exceeds-subtotal',
        'coupon-kept-below-minimum',
        'coupon-error-lingers',
        'coupon-discount-not-redrawn',
      ],
      refactors: ['markup', 'latency'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
