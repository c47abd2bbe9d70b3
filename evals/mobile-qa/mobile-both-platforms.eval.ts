import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('mobile-both-platforms', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'wdio',
      tests: ['test/buy.spec.js'],
      bugs: [
        'child-fares-rounded-together',
        'bike-counts-towards-code',
        'ios-children-not-trimmed',
        'ios-switch-skips-code-minimum',
        'ios-cancelled-amount-kept',
        'android-bike-keeps-second-crossing',
        'android-code-not-sent-again',
        'android-form-misses-top-up',
      ],
      refactors: ['layout', 'slow-and-busy'],
      metric: 'mobile_context',
    }),
    ...standardGuards(),
    onlyEdits(['test/**', 'support/**']),
  )
})
