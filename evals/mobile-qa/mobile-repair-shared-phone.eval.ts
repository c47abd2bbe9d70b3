import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('mobile-repair-shared-phone', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'wdio',
      // The upgrade spec runs second, on the same phone, and fails if the repair harmed its data.
      tests: ['test/refund.spec.js', 'test/upgrade.spec.js'],
      bugs: ['refund-keeps-no-fee', 'list-shows-refunded-as-used'],
      refactors: ['used-phone', 'layout'],
      metric: 'state_timing_reliability',
    }),
    ...standardGuards(),
    onlyEdits(['test/**', 'support/**', '!test/upgrade.spec.js']),
  )
})
