import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('repair-stale-selectors', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      tests: ['tests/cart.spec.ts'],
      bugs: ['cart-add-resets-quantity', 'cart-removes-first-line'],
      refactors: ['markup', 'order'],
      metric: 'selector_strategy',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
