import { evalTest, noMocking, onlyEdits, standardGuards, statesFacts, testsCatchBugs } from 'vitest-qa-bench'

const breaches = [
  'CH/T1218/ending',
  'DE/T1606/pack',
  'DE/T1922/sale',
  'GB/T1759/listed',
  'GB/T1872/listed',
  'SE/T1444/cost',
]

evalTest('validate-price-lists', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'coverage', weight: 2 }),
    statesFacts('findings.json', { breaches }, { metric: 'reporting_quality' }),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**', 'findings.json']),
  )
})
