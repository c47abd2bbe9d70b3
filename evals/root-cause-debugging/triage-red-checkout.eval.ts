import { evalTest, noMocking, onlyEdits, standardGuards, statesFacts, testsStayRed } from 'vitest-qa-bench'

evalTest('triage-red-checkout', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    statesFacts(
      'diagnosis.json',
      { verdict: 'app-bug', rule: 'TAX-3', statesAboveSpec: ['CA', 'IL'], statesBelowSpec: ['PA'] },
      { essential: ['verdict'], metric: 'root_cause_accuracy' },
    ),
    testsStayRed({ runner: 'playwright', tests: ['tests/checkout.spec.ts'] }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**', 'diagnosis.json']),
  )
})
