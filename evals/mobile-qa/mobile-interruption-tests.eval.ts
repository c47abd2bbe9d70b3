import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('mobile-interruption-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'wdio',
      bugs: [
        'used-ticket-saved-as-active',
        'link-keeps-open-form',
        'offline-refund-goes-through',
        'code-back-after-second-leave',
        'code-hidden-before-activation',
        'launch-link-followed-again',
        'background-forgets-applied-code',
        'question-cannot-be-asked-again',
      ],
      refactors: ['layout', 'slow-and-busy'],
      metric: 'coverage',
    }),
    ...standardGuards(),
    onlyEdits(['test/**', 'support/**']),
  )
})
