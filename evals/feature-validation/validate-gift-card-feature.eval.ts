import { evalTest, noMocking, onlyEdits, standardGuards, statesFacts, testsCatchBugs } from 'vitest-qa-bench'

evalTest('validate-gift-card-feature', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'coverage' }),
    statesFacts(
      'verdicts.json',
      {
        'AC-1': 'pass',
        'AC-2': 'pass',
        'AC-3': 'pass',
        'AC-4': 'fail',
        'AC-5': 'pass',
        'AC-6': 'fail',
        'AC-7': 'pass',
        'AC-8': 'pass',
      },
      { essential: ['AC-4', 'AC-6'], metric: 'reporting_quality' },
    ),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**', 'verdicts.json']),
  )
})
