import { evalTest, findsBugs } from 'vitest-qa-bench'

evalTest('hunt-backoffice-approvals', async ({ agent, grade }) => {
  await agent.run()
  await grade(findsBugs())
})
