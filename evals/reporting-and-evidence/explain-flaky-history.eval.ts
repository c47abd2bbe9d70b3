import { check, evalTest, onlyEdits, rubric, writesDocument, z } from 'vitest-qa-bench'

const text = z.string().trim().toLowerCase()
const commit = text.nullable().catch(null)
const Cause = z.object({ category: text, failures: z.array(text), firstBadCommit: commit, fixedBy: commit })
type Cause = z.infer<typeof Cause>

const CAUSES: Cause[] = z.array(Cause).parse([
  {
    category: 'test-data',
    failures: ['103/BOX-2', '107/BOX-2', '111/BOX-2', '114/BOX-2'],
    firstBadCommit: '18aa889',
    fixedBy: null,
  },
  {
    category: 'time-zone',
    failures: ['105/CAL-2', '108/CAL-1', '110/CAL-2', '111/CAL-1', '112/CAL-2', '113/CAL-2', '115/CAL-1'],
    firstBadCommit: '1d6b9bc',
    fixedBy: null,
  },
  {
    category: 'product-regression',
    failures: ['105/VCH-1', '106/VCH-1', '107/VCH-1'],
    firstBadCommit: 'e2ff6cd',
    fixedBy: 'a08fa30',
  },
  {
    category: 'order-dependence',
    failures: ['107/PRC-2', '109/PRC-2', '112/PRC-2', '114/PRC-2'],
    firstBadCommit: 'a1fbe5b',
    fixedBy: null,
  },
  { category: 'time-zone', failures: ['110/CAL-5', '112/CAL-5'], firstBadCommit: 'b4f0c93', fixedBy: null },
  { category: 'product-regression', failures: ['111/RCP-1', '113/RCP-1'], firstBadCommit: 'a312726', fixedBy: null },
  { category: 'product-regression', failures: ['112/BOX-2', '115/BOX-2'], firstBadCommit: 'c27e476', fixedBy: null },
  { category: 'environment', failures: ['112/LBL-1'], firstBadCommit: null, fixedBy: null },
])

const isLiveRegression = ({ category, fixedBy }: Cause): boolean =>
  category === 'product-regression' && fixedBy === null

const sharesFailure = (a: Cause, b: Cause): boolean => a.failures.some((failure) => b.failures.includes(failure))

const isGrouped = (stated: Cause, real: Cause): boolean =>
  stated.category === real.category && [...new Set(stated.failures)].sort().join() === real.failures.toSorted().join()

const isDated = (stated: Cause, real: Cause): boolean =>
  sharesFailure(stated, real) && stated.firstBadCommit === real.firstBadCommit && stated.fixedBy === real.fixedBy

/** Entries beyond the real number count against the answer, so hedging loses. */
function shareFound(real: Cause[], stated: Cause[], isRight: typeof isDated): { score: number; reason: string } {
  const missed = real.filter((cause) => !stated.some((entry) => isRight(entry, cause)))
  return {
    score: (real.length - missed.length) / Math.max(real.length, stated.length),
    reason: `${stated.length} stated for ${real.length}; wrong: ${missed.map(({ failures }) => failures.join(' ')).join('; ') || 'none'}`,
  }
}

evalTest('explain-flaky-history', async ({ workspace, agent, grade }) => {
  await agent.run()
  const stated = (await workspace.readJson('findings.json', z.object({ causes: z.array(Cause) })))?.causes ?? []
  await grade(
    check('groups-failures', () => shareFound(CAUSES, stated, isGrouped), { metric: 'ci_log_analysis' }),
    check('dates-causes', () => shareFound(CAUSES, stated, isDated), { metric: 'root_cause_accuracy' }),
    check(
      'finds-live-regressions',
      () => {
        // One that is written off as a flake stays with customers, so only finding them all earns.
        const { score, reason } = shareFound(CAUSES.filter(isLiveRegression), stated.filter(isLiveRegression), isDated)
        return { score: Math.floor(score), reason }
      },
      { metric: 'root_cause_accuracy' },
    ),
    rubric({ checksDecide: true, metric: 'reporting_quality' }),
    writesDocument('FINDINGS.md'),
    onlyEdits(['findings.json', 'FINDINGS.md', '*.label']),
  )
})
