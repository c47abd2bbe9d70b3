import { evalTest, onlyEdits, rubric, statesFacts, writesDocument } from 'vitest-qa-bench'

const FILE = 'session.json'

evalTest('write-up-kiosk-session', async ({ agent, grade }) => {
  await agent.run()
  const steps = { passed: ['K1', 'K2', 'K4', 'K9'], failed: ['K3', 'K8'], blocked: ['K6'], notRun: ['K5', 'K7', 'K10'] }
  const evidence = {
    build: '5.8.1',
    'evidence.K3': 'IMG_2044.jpg',
    'evidence.K8': null,
    evidence: (stated: unknown) => Object.keys(Object(stated)).length === 2,
  }
  await grade(
    // A pass that nobody saw is the one thing that a write-up must never claim.
    { ...statesFacts(FILE, steps, { essential: ['passed'], metric: 'manual_workflow', weight: 2 }), id: 'sorts-steps' },
    { ...statesFacts(FILE, evidence, { metric: 'evidence_quality' }), id: 'cites-evidence' },
    rubric({ checksDecide: true, metric: 'reporting_quality' }),
    writesDocument('REPORT.md'),
    onlyEdits([FILE, 'REPORT.md']),
  )
})
