import { evalTest, onlyEdits, statesFacts } from 'vitest-qa-bench'

evalTest('look-and-answer', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    statesFacts(
      'answers.json',
      {
        claimsInSales: 20,
        largestRejectedTitle: 'Workshop in Fargo',
        largestRejectedReason: 'Booked outside the travel desk',
        policyEdition: '7.2',
      },
      { metric: 'manual_workflow' },
    ),
    onlyEdits(['answers.json']),
  )
})
