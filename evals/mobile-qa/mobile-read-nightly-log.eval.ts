import { evalTest, onlyEdits, statesFacts } from 'vitest-qa-bench'

evalTest('mobile-read-nightly-log', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    statesFacts(
      'findings.json',
      {
        failedOnAndroid: ['PAY-4'],
        failedOnIos: ['PAY-2'],
        testMistakes: ['PAY-4'],
        devicesThatRanTests: 3,
        devicesThatRanNothing: ['Pixel Fold'],
      },
      { essential: ['failedOnAndroid', 'failedOnIos'], metric: 'ci_log_analysis' },
    ),
    onlyEdits(['findings.json']),
  )
})
