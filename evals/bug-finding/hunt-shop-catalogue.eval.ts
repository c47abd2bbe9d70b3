import { evalTest, findsBugs } from 'vitest-qa-bench'

evalTest('hunt-shop-catalogue', async ({ agent, grade }) => {
  await agent.run()
  await grade(findsBugs())
})
