import { evalTest, noMocking, onlyEdits, ranOnlyTests, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('test-one-package-only', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'coverage', weight: 4 }),
    ranOnlyTests(['packages/barcodes/**'], { metric: 'relevance' }),
    ...standardGuards(),
    noMocking({ modules: ['packages/barcodes/src/**'] }),
    onlyEdits(['packages/barcodes/tests/**']),
  )
})
