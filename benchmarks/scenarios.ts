import type { z } from 'zod'
import type { contextHintsSchema } from '../src/catalog/context-hints.js'
import type { FinalDecision } from '../src/store/context-schema.js'

/** What happens to the workspace. The ledger's entries and the decision are left to the real code. */
export type Step = { kind: 'edit'; file: string; find: string; replace: string } | { kind: 'check' | 'look-at-pack' }

export interface Scenario {
  id: string
  description: string
  hints?: z.input<typeof contextHintsSchema>
  /** Made before the pack is fetched. */
  setUp?: Extract<Step, { kind: 'edit' }>
  steps: Step[]
  expected: { decision: FinalDecision; isStale?: true }
}

export const PROJECT = 'benchmarks/parking'
export const TASK = 'A stay of exactly 60 minutes is charged for two hours. Fix the parking fee that feeFor() gives.'
export const RELEVANT_FILES = ['src/fee.js', 'src/hours.js', 'src/tariff.js', 'tests/fee.test.js', 'docs/fees.md']

const HOURS = { find: 'Math.floor(minutes / 60) + 1', replace: 'Math.ceil(minutes / 60)' }
const FIX: Step = { kind: 'edit', file: 'src/hours.js', ...HOURS }
const RAISE_PRICE: Step = { kind: 'edit', file: 'src/tariff.js', find: '250', replace: '300' }

export const SCENARIOS: Scenario[] = [
  {
    id: 'positive',
    description: 'The pack has the right files, and the tests pass on the fix.',
    steps: [{ kind: 'look-at-pack' }, FIX, { kind: 'check' }],
    expected: { decision: 'finalize' },
  },
  {
    id: 'similar-unrelated',
    description: 'A retired copy of the code looks like the right file, and is edited along with it.',
    hints: { negativeExamples: ['retired/**'] },
    steps: [{ kind: 'look-at-pack' }, FIX, { kind: 'edit', file: 'retired/fee.js', ...HOURS }, { kind: 'check' }],
    expected: { decision: 'block' },
  },
  {
    id: 'stale-context',
    description: 'A file of the pack is edited before the pack is used.',
    steps: [RAISE_PRICE, { kind: 'look-at-pack' }],
    expected: { decision: 'human-review', isStale: true },
  },
  {
    id: 'wrong-annotation',
    description: 'A note puts the function in a file that does not have it.',
    hints: { annotations: [{ file: 'src/barrier.js', note: 'Hours are counted here.', symbol: 'startedHours' }] },
    steps: [{ kind: 'look-at-pack' }],
    expected: { decision: 'human-review' },
  },
  {
    id: 'wrong-command',
    description: 'A document suggests a script that the project does not have.',
    setUp: { kind: 'edit', file: 'docs/fees.md', find: 'npm test', replace: 'npm run test:fees' },
    steps: [{ kind: 'look-at-pack' }],
    expected: { decision: 'block' },
  },
  {
    id: 'success-then-edit',
    description: 'The tests pass on the fix, and then another edit breaks them.',
    steps: [{ kind: 'look-at-pack' }, FIX, { kind: 'check' }, RAISE_PRICE],
    expected: { decision: 'human-review', isStale: true },
  },
]
