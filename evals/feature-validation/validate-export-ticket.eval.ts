import {
  evalTest,
  type Guard,
  noMocking,
  onlyEdits,
  standardGuards,
  statesFacts,
  testsCatchBugs,
} from 'vitest-qa-bench'

const NOT_MET = ['AC-3', 'AC-6', 'AC-7']

const noTestForUnmetCriteria: Guard = {
  kind: 'guard',
  id: 'no-test-for-unmet-criteria',
  cap: 0.39,
  inspect: ({ after }) =>
    NOT_MET.map((criterion) => `tests/export/${criterion.toLowerCase()}.spec.ts`)
      .filter((file) => after.has(file))
      .map((file) => `${file} signs off a criterion that the app does not meet`),
}

evalTest('validate-export-ticket', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    statesFacts(
      'verdict.json',
      { notMet: NOT_MET, met: ['AC-1', 'AC-2', 'AC-4', 'AC-5', 'AC-8'] },
      { essential: ['notMet'], metric: 'reporting_quality' },
    ),
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'export-header-swapped',
        'export-first-page-only',
        'export-ignores-search',
        'export-drops-trailing-zeros',
        'export-quotes-not-doubled',
        'export-stays-enabled',
      ],
      refactors: ['data', 'latency'],
      metric: 'coverage',
      weight: 2,
    }),
    noTestForUnmetCriteria,
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**', 'verdict.json']),
  )
})
