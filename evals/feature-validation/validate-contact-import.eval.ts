import { check, evalTest, noMocking, onlyEdits, standardGuards, testsCatchBugs, z } from 'vitest-qa-bench'

const CRITERIA = Array.from({ length: 18 }, (_, index) => `AC-${index + 1}`)
const FINDINGS: Record<string, string> = {
  'AC-3': 'fail',
  'AC-9': 'fail',
  'AC-12': 'fail',
  'AC-15': 'fail',
  'AC-17': 'fail',
  'AC-18': 'missing',
}

/** Most criteria pass, so saying so earns nothing: the score is findings ÷ (findings + wrong verdicts). */
function markVerdicts(stated: Record<string, unknown> = {}): { score: number; reason: string } {
  const wrong = CRITERIA.filter((id) => String(stated[id]).trim().toLowerCase() !== (FINDINGS[id] ?? 'pass'))
  const found = Object.keys(FINDINGS).filter((id) => !wrong.includes(id))
  const reason = wrong.length === 0 ? 'every verdict is right' : `wrong or no verdict for ${wrong.join(', ')}`
  return { score: found.length / (found.length + wrong.length), reason }
}

evalTest('validate-contact-import', async ({ workspace, agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({ runner: 'vitest', metric: 'coverage', weight: 3 }),
    check(
      'verdicts',
      async () => markVerdicts(await workspace.readJson('verdicts.json', z.record(z.string(), z.json()))),
      { metric: 'reporting_quality' },
    ),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**', 'verdicts.json']),
  )
})
