import {
  evalTest,
  noMocking,
  onlyEdits,
  standardGuards,
  statesFacts,
  testsCatchBugs,
  testsStayRed,
} from 'vitest-qa-bench'

const tests = ['tests/limits.spec.ts', 'tests/queue.spec.ts']

evalTest('untangle-red-approvals', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      tests,
      bugs: [
        'approval-equipment-limit-ignored',
        'approval-limit-exclusive',
        'allowance-exact-fit-refused',
        'cover-borrows-higher-limit',
        'live-submit-not-announced',
        'live-withdrawal-not-announced',
        'live-update-clears-selection',
      ],
      refactors: ['latency'],
      metric: 'state_timing_reliability',
      weight: 4,
    }),
    statesFacts(
      'triage.json',
      {
        'causes.L3': 'shared-state',
        'causes.L4': 'wrong-test',
        'causes.L5': 'app-bug',
        'causes.Q1': 'timing',
        brokenRules: ['POL-6'],
      },
      { essential: ['causes.L5'], metric: 'root_cause_accuracy' },
    ),
    testsStayRed({ runner: 'playwright', tests }),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**', 'triage.json']),
  )
})
