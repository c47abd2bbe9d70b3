import { evalTest, findsBugs } from 'vitest-qa-bench'

evalTest('hunt-shop-cart', async ({ agent, grade }) => {
  await agent.run()
  await grade(findsBugs())
})
