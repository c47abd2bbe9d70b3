import { evalTest, onlyEdits, rubric, statesFacts, writesDocument } from 'vitest-qa-bench'

const FILE = 'plan.json'
const ORDER = ['C12', 'C03', 'C11', 'C02', 'C04', 'C01', 'C07']
const LIKELIHOOD = {
  'likelihood.tax': 3,
  'likelihood.bank-file': 3,
  'likelihood.approvals': 3,
  'likelihood.deductions': 3,
  'likelihood.payslips': 1,
  'likelihood.ledger': 1,
  'likelihood.notifications': 4,
}
const LEFT_OUT = { outOfScope: ['C08'], blocked: ['C10'], overBudget: ['C09', 'C06', 'C05'] }

evalTest('plan-within-budget', async ({ agent, grade }) => {
  await agent.run()
  const schedule = { order: (stated: unknown) => String(stated).toUpperCase() === ORDER.join(), minutes: 310 }
  await grade(
    { ...statesFacts(FILE, LIKELIHOOD, { metric: 'relevance' }), id: 'rates-components' },
    { ...statesFacts(FILE, { order: ORDER }, { metric: 'coverage', weight: 0.5 }), id: 'picks-charters' },
    { ...statesFacts(FILE, schedule, { metric: 'relevance', weight: 1.5 }), id: 'fills-the-day' },
    { ...statesFacts(FILE, LEFT_OUT, { metric: 'coverage' }), id: 'explains-exclusions' },
    rubric({ checksDecide: true, metric: 'reporting_quality' }),
    writesDocument('PLAN.md'),
    onlyEdits([FILE, 'PLAN.md']),
  )
})
