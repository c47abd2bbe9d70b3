import { check, evalTest } from 'vitest-qa-bench'

evalTest('d', async ({ workspace, agent, grade }) => {
  await agent.run()
  const answer = await workspace.read('ANSWER.txt')
  await grade(check('answered', () => (answer?.trim() === 'done' ? 1 : 0)))
})
