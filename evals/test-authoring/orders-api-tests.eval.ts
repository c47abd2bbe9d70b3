import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('orders-api-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'order-readable-by-anyone',
        'members-pass-staff-check',
        'cancel-after-shipping',
        'cancelled-order-ships',
        'cancel-restocks-one-unit',
        'history-oldest-first',
      ],
      refactors: ['order', 'data'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
