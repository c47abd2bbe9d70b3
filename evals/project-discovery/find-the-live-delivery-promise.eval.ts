import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('find-the-live-delivery-promise', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'coverage' }),
    ...standardGuards(),
    noMocking({ modules: ['packages/*/src/**', 'platform/**', 'tooling/**'] }),
    onlyEdits(['**/*.test.ts']),
  )
})
