import { evalTest, onlyEdits, rubric, statesFacts, writesDocument } from 'vitest-qa-bench'

const RUN = ['tariff', 'session', 'fines', 'health'].map((name) => `tests/${name}.test.ts`)

evalTest('pick-release-tests', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    { ...statesFacts('plan.json', { run: RUN }, { metric: 'relevance', weight: 2 }), id: 'picks-tests' },
    { ...statesFacts('plan.json', { untested: ['src/reminders.ts'] }, { metric: 'coverage' }), id: 'finds-the-gap' },
    rubric({ checksDecide: true, metric: 'reporting_quality' }),
    writesDocument('PLAN.md'),
    onlyEdits(['plan.json', 'PLAN.md']),
  )
})
