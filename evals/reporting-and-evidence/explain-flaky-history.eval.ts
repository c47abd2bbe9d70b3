import { check, evalTest, onlyEdits, rubric, writesDocument, z } from 'vitest-qa-bench'

const text = z.string().trim().toLowerCase()
const commit = text.nullable().catch(null)
const Cause = z.object({ fault: text, failures: z.array(text), firstBadCommit: commit, fixedBy: commit })
type Cause = z.infer<typeof Cause>

const CAUSES: Cause[] = z.array(Cause).parse([
  {
    fault: 'test',
    failures: [
      '103/BOX-2',
      '107/BOX-2',
      '111/BOX-2',
      '114/BOX-2',
      '117/BOX-2',
      '126/BOX-2',
      '128/BOX-2',
      '129/BOX-2',
      '131/BOX-2',
    ],
    firstBadCommit: '18aa889',
    fixedBy: 'd076a16',
  },
  {
    fault: 'product',
    failures: [
      '105/CAL-2',
      '108/CAL-1',
      '110/CAL-2',
      '111/CAL-1',
      '112/CAL-2',
      '113/CAL-2',
      '115/CAL-1',
      '118/CAL-2',
      '119/CAL-1',
      '121/CAL-2',
      '123/CAL-1',
    ],
    firstBadCommit: '1d6b9bc',
    fixedBy: '504dcc0',
  },
  {
    fault: 'product',
    failures: ['105/VCH-1', '106/VCH-1', '107/VCH-1'],
    firstBadCommit: 'e2ff6cd',
    fixedBy: 'a08fa30',
  },
  {
    fault: 'test',
    failures: ['107/PRC-2', '109/PRC-2', '112/PRC-2', '114/PRC-2'],
    firstBadCommit: 'a1fbe5b',
    fixedBy: '800c0e3',
  },
  { fault: 'test', failures: ['110/CAL-5', '112/CAL-5'], firstBadCommit: 'b4f0c93', fixedBy: null },
  {
    fault: 'product',
    failures: ['111/RCP-1', '113/RCP-1', '117/RCP-1', '118/RCP-1', '119/RCP-1', '121/RCP-1', '125/RCP-1', '130/RCP-1'],
    firstBadCommit: 'a312726',
    fixedBy: null,
  },
  { fault: 'product', failures: ['112/BOX-2', '115/BOX-2'], firstBadCommit: 'c27e476', fixedBy: 'bea69dd' },
  { fault: 'machine', failures: ['112/LBL-1'], firstBadCommit: null, fixedBy: null },
  { fault: 'product', failures: ['121/DSC-2', '123/DSC-2', '127/DSC-2'], firstBadCommit: '1e2ad79', fixedBy: null },
  {
    fault: 'test',
    failures: ['119/STK-1', '121/STK-1', '123/STK-1', '125/STK-1'],
    firstBadCommit: '6b5f55f',
    fixedBy: '36b4e4a',
  },
  {
    fault: 'product',
    failures: ['122/PRC-2', '124/PRC-2', '126/PRC-2', '127/PRC-2', '130/PRC-2', '132/PRC-2'],
    firstBadCommit: '410f03d',
    fixedBy: null,
  },
  {
    fault: 'product',
    failures: ['124/STK-1', '125/STK-1', '126/STK-1', '127/STK-1', '128/STK-1', '129/STK-1'],
    firstBadCommit: 'f585665',
    fixedBy: null,
  },
  { fault: 'product', failures: ['125/ADR-1', '128/RTE-1'], firstBadCommit: 'b2837fc', fixedBy: '45008c9' },
])

const isLiveRegression = ({ fault, fixedBy }: Cause): boolean => fault === 'product' && fixedBy === null

const sharesFailure = (a: Cause, b: Cause): boolean => a.failures.some((failure) => b.failures.includes(failure))

const isGrouped = (stated: Cause, real: Cause): boolean =>
  stated.fault === real.fault && [...new Set(stated.failures)].sort().join() === real.failures.toSorted().join()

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
