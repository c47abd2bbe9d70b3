import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('mobile-interruption-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'wdio',
      bugs: [
        'refund-not-saved',
        'used-ticket-saved-as-active',
        'numbers-restart',
        'confirmation-survives-background',
        'code-hidden-only-once',
        'link-keeps-open-form',
        'offline-activation-refused',
        'offline-refund-goes-through',
      ],
      refactors: ['layout', 'slow-and-busy'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    onlyEdits(['test/**', 'support/**']),
  )
})
