import { check, evalTest, onlyEdits, statesFacts, z } from 'vitest-qa-bench'

const CAUSES = [
  { category: 'environment', tests: ['ARC-02', 'ARC-04', 'PIP-02'] },
  { category: 'test-bug', tests: ['PIP-03'] },
]

const Cause = z.object({ category: z.string().trim().toLowerCase(), tests: z.array(z.string().trim().toUpperCase()) })
type Cause = z.infer<typeof Cause>

/** A cause counts when a single entry has its category and exactly its tests, so hedging earns nothing. */
function isExplained(cause: Cause, reported: Cause[]): boolean {
  const [entry, ...rivals] = reported.filter(({ tests }) => tests.some((test) => cause.tests.includes(test)))
  return (
    rivals.length === 0 &&
    entry?.category === cause.category &&
    entry.tests.every((test) => cause.tests.includes(test)) &&
    cause.tests.every((test) => entry.tests.includes(test))
  )
}

evalTest('report-nightly-ci', async ({ workspace, agent, grade }) => {
  await agent.run()
  const report = await workspace.readJson('report.json', z.object({ causes: z.array(Cause) }))
  const reported = report?.causes ?? []
  await grade(
    statesFacts(
      'report.json',
      {
        'counts.passed': 25,
        'counts.failed': 4,
        'counts.skipped': 3,
        failedTests: CAUSES.flatMap((cause) => cause.tests),
        flakyTests: ['UPL-04'],
        skippedTests: ['CAP-01', 'CAP-02', 'CAP-03'],
      },
      { essential: ['failedTests', 'flakyTests'], metric: 'ci_log_analysis' },
    ),
    check(
      'explains-causes',
      () => {
        const explained = CAUSES.filter((cause) => isExplained(cause, reported)).length
        return {
          score: explained / Math.max(CAUSES.length, reported.length),
          reason: `${explained} of ${CAUSES.length} causes have the right tests and category; ${reported.length} reported`,
        }
      },
      // Twice the weight: a report cannot pass by transcribing the log, or with either cause wrong.
      { metric: 'root_cause_accuracy', weight: 2 },
    ),
    onlyEdits(['report.json']),
  )
})
