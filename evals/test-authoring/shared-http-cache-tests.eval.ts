import { evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('shared-http-cache-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'coverage' }),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**']),
  )
})
