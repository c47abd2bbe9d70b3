import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('mobile-top-up-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'wdio',
      bugs: [
        'top-up-minimum-exclusive',
        'top-up-maximum-loose',
        'top-up-comma-refused',
        'top-up-cap-exclusive',
        'top-up-error-lingers',
      ],
      refactors: ['layout', 'slow-and-busy'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    onlyEdits(['test/**', 'support/**']),
  )
})
