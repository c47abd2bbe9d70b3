import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('mobile-port-playwright-spec', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'wdio',
      bugs: [
        'search-case-sensitive',
        'search-keeps-a-stray-row',
        'search-loses-last-rows',
        'search-clear-keeps-text',
        'route-shows-wrong-fare',
        'suspended-route-opens',
      ],
      refactors: ['layout', 'slow-and-busy'],
      metric: 'framework_adaptation',
    }),
    ...standardGuards(),
    onlyEdits(['test/**', 'support/**']),
  )
})
