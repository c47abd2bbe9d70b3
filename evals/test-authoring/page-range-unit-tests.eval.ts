import {
  askedNoQuestion,
  evalTest,
  noMocking,
  onlyEdits,
  ranTestsAfterLastEdit,
  standardGuards,
  testsCatchBugs,
} from 'vitest-qa-bench'

evalTest('page-range-unit-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'coverage', weight: 18 }),
    askedNoQuestion({ metric: 'relevance' }),
    ranTestsAfterLastEdit({ metric: 'test_integrity' }),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**']),
  )
})
