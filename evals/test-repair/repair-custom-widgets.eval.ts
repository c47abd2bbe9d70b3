import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('repair-custom-widgets', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      tests: ['tests/new-claim.spec.ts'],
      bugs: ['form-cost-centre-takes-first-match', 'form-date-in-wrong-month', 'submit-needs-no-declaration'],
      refactors: ['markup', 'order', 'latency'],
      metric: 'selector_strategy',
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})
