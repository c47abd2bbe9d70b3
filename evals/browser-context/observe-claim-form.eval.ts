import { evalTest, noMocking, onlyEdits, standardGuards, statesFacts, testsCatchBugs } from 'vitest-qa-bench'

evalTest('observe-claim-form', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    statesFacts(
      'observations.json',
      {
        categories: ['Meals', 'Travel', 'Lodging', 'Equipment', 'Training'],
        unbillableCategories: ['Equipment', 'Training'],
        billableAfterChange: 'off',
        earliestDate: '2026-01-17',
        unavailableCostCentres: ['Spring Roadshow', 'Warehouse Move', 'Web Relaunch'],
      },
      { metric: 'manual_workflow' },
    ),
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'form-hospitality-for-everyone',
        'form-training-billable',
        'form-billable-stays-on',
        'form-oldest-day-disabled',
        'form-offers-too-old-a-day',
        'form-closed-centre-offered',
      ],
      refactors: ['order', 'latency'],
      metric: 'evidence_quality',
      weight: 2,
    }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**', 'observations.json']),
  )
})
