import {
  check,
  evalTest,
  type OutlinedTest,
  onlyEdits,
  onlyMetadataEdits,
  outlineTests,
  standardGuards,
  type Workspace,
} from 'vitest-qa-bench'

type Labels = [title: string, tags: string, issue?: string]
type Rule = (test: OutlinedTest, labels: Labels, owners: string[]) => boolean

const SPECS: Record<string, { owners: string[]; tests: Labels[] }> = {
  'e2e/courses/browse.spec.ts': {
    owners: ['learning'],
    tests: [
      ['browsing > lists open courses', '@area:catalogue @p0 @role:guest'],
      ['browsing > shows the [draft] badge to its author', '@area:catalogue @p1 @role:teacher'],
      ['browsing > resumes the last lesson', '@area:lessons @p0 @role:student'],
    ],
  },
  'e2e/courses/quizzes/timer.spec.ts': {
    owners: ['learning'],
    tests: [
      ['quiz timer > starts at ten minutes', '@area:assessment @p1 @role:student'],
      ['quiz timer > keeps running in another lesson', '@area:assessment @p2 @role:student', 'CP-4410'],
    ],
  },
  'e2e/courses/video/captions.spec.ts': {
    owners: ['media'],
    tests: [['captions can be switched on', '@area:lessons @p1 @role:student']],
  },
  'e2e/courses/video/player.a11y.spec.ts': {
    owners: ['design-system'],
    tests: [['the trailer plays from the keyboard', '@area:catalogue @p2 @role:guest']],
  },
  'e2e/billing/checkout.spec.ts': {
    owners: ['payments'],
    tests: [
      ['checkout > a student can pay by card', '@area:billing @p0 @role:student'],
      ['checkout > a visitor is asked to sign in', '@area:catalogue @p1 @role:guest'],
    ],
  },
  'e2e/billing/invoices/download.spec.ts': {
    owners: ['platform'],
    tests: [
      ['lists past invoices', '@area:billing @p1 @role:student', 'CP-4410'],
      ['the invoice address can be changed', '@area:account @p2 @role:teacher'],
    ],
  },
  'e2e/grading/marking.spec.ts': {
    owners: ['assessment', 'learning'],
    tests: [
      ['marking > a teacher publishes marks', '@area:assessment @p0 @role:teacher'],
      ['marking > a teaching assistant cannot publish marks', '@area:assessment @p2 @role:student'],
    ],
  },
  'e2e/grading/legacy/export.spec.ts': {
    owners: ['qa'],
    tests: [['exports marks as CSV', '@area:assessment @p2 @role:teacher']],
  },
}

const hasTitle: Rule = ({ suites, title }, [wanted]) => [...suites, title].join(' > ') === wanted

const hasTags: Rule = ({ tags }, [, wanted]) => tags.toSorted().join(' ') === wanted

const hasOwners: Rule = ({ annotations }, [, , issue], owners) => {
  const stated = new Set(annotations.map(({ type, description }) => `${type} ${description}`))
  const wanted = [...owners.map((team) => `owner @campus/${team}`), ...(issue ? [`issue ${issue}`] : [])]
  return stated.size === wanted.length && wanted.every((annotation) => stated.has(annotation))
}

/** Titles change, so a test is known by its place in its file. */
async function breaking(rule: Rule, workspace: Workspace): Promise<string[]> {
  const titles: string[] = []
  for (const [file, { owners, tests }] of Object.entries(SPECS)) {
    const found = outlineTests(file, await workspace.read(file))?.tests ?? []
    for (const [index, labels] of tests.entries()) {
      const test = found[index]
      if (!test || !rule(test, labels, owners)) titles.push(labels[0])
    }
  }
  return titles
}

evalTest('fix-spec-tags-and-owners', async ({ workspace, agent, grade }) => {
  // What was right already earns nothing. Squared: labels that are half right cannot be trusted at all.
  const progress = async (rule: Rule) => {
    const atFirst = await breaking(rule, workspace)
    return async () => {
      const left = await breaking(rule, workspace)
      return {
        score: Math.max(1 - left.length / atFirst.length, 0) ** 2,
        reason: `wrong: ${left.join('; ') || 'none'}`,
      }
    }
  }
  const checks = [
    check('cleans-titles', await progress(hasTitle), { metric: 'maintainability' }),
    check('tags-every-test', await progress(hasTags), { metric: 'metadata_quality', weight: 2 }),
    check('names-owners', await progress(hasOwners), { metric: 'metadata_quality', weight: 2 }),
  ]
  await agent.run()
  await grade(...checks, ...standardGuards(), onlyMetadataEdits(), onlyEdits(Object.keys(SPECS)))
})
