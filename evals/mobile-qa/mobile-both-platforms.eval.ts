import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('mobile-both-platforms', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'wdio',
      tests: ['test/buy.spec.js'],
      bugs: [
        'child-fares-rounded-together',
        'children-count-as-group',
        'bike-counts-towards-code',
        'ios-children-not-trimmed',
        'ios-exact-balance-refused',
        'ios-charges-before-code',
        'android-cancel-resets-switch',
        'android-code-outlives-minimum',
      ],
      refactors: ['layout', 'slow-and-busy'],
      metric: 'mobile_context',
    }),
    ...standardGuards(),
    onlyEdits(['test/**', 'support/**']),
  )
})
