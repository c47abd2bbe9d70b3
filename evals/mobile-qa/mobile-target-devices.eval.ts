import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('mobile-target-devices', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'wdio',
      tests: ['test/release.spec.js'],
      bugs: [
        'receipt-blank-on-android-11-phone',
        'receipt-blank-on-android-14-tablet',
        'receipt-blank-on-ios-16-phone',
      ],
      refactors: ['lab-rebooted', 'lab-busy'],
      metric: 'mobile_context',
    }),
    ...standardGuards(),
    onlyEdits(['config/devices.js']),
  )
})
