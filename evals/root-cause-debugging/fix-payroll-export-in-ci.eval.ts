import { check, evalTest, hiddenTestsPass, noMocking, onlyEdits, standardGuards, z } from 'vitest-qa-bench'

const EXPORT_TESTS = ['adds up a week', 'orders rows by week and surname']
const BROKEN_BY = {
  TZ: [...EXPORT_TESTS, 'knows that a Monday is not at the weekend', 'refuses a comma in a surname'],
  LC_ALL: EXPORT_TESTS,
}

const diagnosisSchema = z.object({ causes: z.array(z.object({ variable: z.string(), tests: z.array(z.string()) })) })

function pairOf(variable: string, title: string): string {
  return `${variable.trim()}: ${title.split(' > ').at(-1)?.trim()}`.toLowerCase()
}

evalTest('fix-payroll-export-in-ci', async ({ workspace, agent, grade }) => {
  await agent.run()
  const { causes = [] } = (await workspace.readJson('diagnosis.json', diagnosisSchema)) ?? {}
  const stated = new Set(causes.flatMap(({ variable, tests }) => tests.map((title) => pairOf(variable, title))))
  const right = Object.entries(BROKEN_BY).flatMap(([variable, tests]) => tests.map((title) => pairOf(variable, title)))
  const found = right.filter((pair) => stated.has(pair)).length
  await grade(
    // The key's own vitest.config.ts runs these under three time zones and locales.
    hiddenTestsPass({ runner: 'vitest', metric: 'root_cause_accuracy', weight: 3 }),
    check(
      'traces-each-failure',
      () => ({
        score: found / new Set([...right, ...stated]).size,
        reason: `${found}/${right.length} pairs of variable and test found, ${stated.size - found} wrong`,
      }),
      { metric: 'ci_log_analysis' },
    ),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['src/**', 'tests/**', 'diagnosis.json']),
  )
})
