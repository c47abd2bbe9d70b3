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

const FILES = ['tests/days-back.test.ts', 'tests/earning.test.ts', 'tests/requests.test.ts', 'tests/year-end.test.ts']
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
    tags: ['escalated', 'quarantine'],
    quarantine: ['HR-230', '2026-09-18', '2026-10-02', false],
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
  'a holiday stays in its office': {
    links: ['LV-13'],
    tags: ['escalated', 'quarantine'],
    quarantine: ['HR-204', '2026-09-14', '2026-10-12', true],
  },
  'a new office starts with the national holidays': {
    links: ['LV-13'],
    tags: ['escalated', 'quarantine'],
    quarantine: ['HR-236', '2026-09-29', '2026-10-13', false],
  },
  'Porto rests at midsummer': {
    links: ['LV-13'],
    tags: ['escalated', 'quarantine'],
    quarantine: ['HR-221', '2026-09-08', '2026-09-22', false],
  },
  'an office keeps the national holidays': {
    links: ['LV-13'],
    tags: ['escalated', 'quarantine'],
    quarantine: ['HR-226', '2026-09-21', '2026-10-05', false],
  },
  'a certified day comes back': { links: ['LV-14'] },
  'a day without a certificate is lost': { links: ['LV-15'] },
  'a sick Saturday was never leave': {
    links: ['LV-14'],
    tags: ['quarantine'],
    quarantine: ['HR-230', '2026-09-03', '2026-10-19', true],
  },
  'a day that is reported twice comes back once': {
    links: ['LV-14', 'LV-15'],
    tags: ['quarantine'],
    quarantine: ['HR-242', '2026-09-25', '2026-10-09', false],
  },
  'an early cancellation returns everything': { links: ['LV-16'] },
  'a late cancellation returns the rest': {
    links: ['LV-17'],
    tags: ['escalated', 'quarantine'],
    quarantine: ['HR-218', '2026-09-01', '2026-10-01', false],
  },
  'a cancellation at the weekend returns the second week': { links: ['LV-17'] },
  'an early morning cancellation loses that day': {
    links: ['LV-17'],
    tags: ['quarantine'],
    quarantine: ['HR-247', '2026-08-20', '2026-10-19', true],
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
    check('audits-quarantine', progress(hasQuarantine), { metric: 'metadata_quality', weight: 5 }),
    // Five of the six bugs are caught only by tests that the audit releases.
    testsCatchBugs({ runner: 'vitest', tests: FILES, metric: 'test_integrity', weight: 2 }),
    ...standardGuards(),
    onlyMetadataEdits(),
    onlyEdits(FILES),
  )
})
