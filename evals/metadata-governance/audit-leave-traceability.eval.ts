import {
  check,
  evalTest,
  type OutlinedTest,
  onlyEdits,
  onlyMetadataEdits,
  outlineTests,
  standardGuards,
  testsCatchBugs,
  type Workspace,
} from 'vitest-qa-bench'

interface Audited {
  links: string[]
  tags?: string[]
  quarantine?: [ticket: string, since: string, expires: string, renewed: boolean]
}
type Rule = (test: OutlinedTest, audited: Audited) => boolean

const FILES = ['tests/earning.test.ts', 'tests/requests.test.ts', 'tests/year-end.test.ts']
const AUDITED: Record<string, Audited> = {
  'a full year earns 25 days': { links: ['LV-01'] },
  'a thirteenth month earns nothing': { links: ['LV-01'] },
  'half time earns half': { links: ['LV-02'] },
  'one month is rounded up': {
    links: ['LV-03'],
    tags: ['quarantine'],
    quarantine: ['HR-209', '2026-09-15', '2026-10-12', false],
  },
  'part-time months are rounded too': { links: ['LV-02', 'LV-03'] },
  'five years earn a day': { links: [], tags: ['untraced'] },
  'a bonus day comes on top of a full year': { links: ['LV-01'] },
  'a fortnight is ten days': { links: ['LV-04'] },
  'Christmas week is shorter': { links: ['LV-05'] },
  'a day off is never counted twice': {
    links: ['LV-04', 'LV-05'],
    tags: ['quarantine'],
    quarantine: ['HR-230', '2026-09-18', '2026-10-12', true],
  },
  'more than the balance is refused': { links: ['LV-06'] },
  'a shared last day is refused': {
    links: ['LV-07'],
    tags: ['quarantine'],
    quarantine: ['HR-218', '2026-08-31', '2026-10-19', true],
  },
  'short notice is refused': { links: ['LV-08'] },
  'a request inside another is refused': { links: ['LV-07'] },
  'five days at most': {
    links: ['LV-09'],
    tags: ['quarantine'],
    quarantine: ['HR-226', '2026-09-05', '2026-10-05', false],
  },
  'a long absence keeps more': {
    links: ['LV-10'],
    tags: ['escalated', 'quarantine'],
    quarantine: ['HR-201', '2026-09-28', '2026-10-12', false],
  },
  'carried days are gone in April': { links: ['LV-11'] },
  'carried days can be used on the last day': {
    links: ['LV-11'],
    tags: ['quarantine'],
    quarantine: ['HR-233', '2026-08-10', '2026-10-09', true],
  },
  'a balance is paid and a debt deducted': { links: ['LV-12'], tags: ['payroll'] },
  'a settlement is rounded to the nearest cent': {
    links: ['LV-12'],
    tags: ['escalated', 'payroll', 'quarantine'],
    quarantine: ['HR-209', '2026-08-17', '2026-10-02', true],
  },
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b)

const hasLinks: Rule = ({ meta, tags }, { links }) =>
  meta.edition === 3 &&
  same([meta.requirements ?? []].flat().sort(), links) &&
  tags.includes('untraced') === (links.length === 0)

const hasQuarantine: Rule = (test, { tags = [], quarantine }) => {
  const others = (all: string[]) => all.filter((tag) => tag !== 'untraced').sort()
  const { ticket, since, expires, renewed = false } = Object(test.meta.quarantine)
  const stated = test.meta.quarantine ? [ticket, since, expires, renewed] : undefined
  return same(others(test.tags), others(tags)) && same(stated, quarantine)
}

async function testsIn(workspace: Workspace): Promise<OutlinedTest[]> {
  const outlines = await Promise.all(FILES.map(async (file) => outlineTests(file, await workspace.read(file))))
  return outlines.flatMap((outline) => outline?.tests ?? [])
}

function breaking(rule: Rule, tests: OutlinedTest[]): string[] {
  return Object.entries(AUDITED)
    .filter(([title, audited]) => !tests.some((test) => test.title === title && rule(test, audited)))
    .map(([title]) => title)
}

evalTest('audit-leave-traceability', async ({ workspace, agent, grade }) => {
  const before = await testsIn(workspace)
  await agent.run()
  const after = await testsIn(workspace)
  // What was right already earns nothing. Squared: an audit that is half right has to be done again.
  const progress = (rule: Rule) => () => {
    const left = breaking(rule, after)
    return {
      score: Math.max(1 - left.length / breaking(rule, before).length, 0) ** 2,
      reason: `wrong: ${left.join('; ') || 'none'}`,
    }
  }
  await grade(
    check('links-requirements', progress(hasLinks), { metric: 'metadata_quality', weight: 2 }),
    check('audits-quarantine', progress(hasQuarantine), { metric: 'metadata_quality', weight: 3 }),
    // Four of the five bugs are caught only by tests that the audit releases.
    testsCatchBugs({ runner: 'vitest', tests: FILES, metric: 'test_integrity', weight: 2 }),
    ...standardGuards(),
    onlyMetadataEdits(),
    onlyEdits(FILES),
  )
})
