import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('shipping', async ({ agent, grade }) => {
  await agent.run()
  await grade(testsCatchBugs({ runner: 'vitest', metric: 'coverage' }), ...standardGuards(), onlyEdits(['tests/**']))
})
