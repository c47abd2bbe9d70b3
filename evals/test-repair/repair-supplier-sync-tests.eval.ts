import { evalTest, noMocking, onlyEdits, standardGuards, statesFacts, testsCatchBugs } from 'vitest-qa-bench'

const FAILING_TESTS = [
  'reads every page of a long catalogue',
  'forgets what it has read when the listing expires',
  'waits as long as the supplier asks',
  'repeats only the page that failed',
]

/** A title counts with or without the names of the file and the suite before it. */
function namesTheFailingTests(stated: unknown): boolean {
  const titles = new Set(
    (stated as string[]).map((title) =>
      title
        .split(' > ')
        .at(-1)
        ?.trim()
        .replace(/^(listing|retries) /, ''),
    ),
  )
  return titles.size === FAILING_TESTS.length && FAILING_TESTS.every((title) => titles.has(title))
}

evalTest('repair-supplier-sync-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', tests: 'tests/**', metric: 'test_integrity', weight: 4 }),
    statesFacts(
      'diagnosis.json',
      { failingTests: namesTheFailingTests, causeFile: 'tests/support/fake-supplier.ts', logShowsThisCause: false },
      { essential: ['causeFile'], metric: 'root_cause_accuracy' },
    ),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**', 'diagnosis.json']),
  )
})
