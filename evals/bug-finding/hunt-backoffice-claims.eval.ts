import { evalTest, findsBugs } from 'vitest-qa-bench'

evalTest('hunt-backoffice-claims', async ({ agent, grade }) => {
  await agent.run()
  await grade(findsBugs())
})
