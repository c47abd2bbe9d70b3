const SOURCE = `export function shippingCents(subtotalCents: number, express: boolean): number {
  if (subtotalCents < 0) throw new RangeError('a subtotal cannot be negative')
  const standard = subtotalCents >= 5000 ? 0 : 499
  return express ? standard + 1000 : standard
}
`

const SPEC = `# Shipping

\`shippingCents(subtotalCents, express)\` gives the price of shipping an order.

- Standard shipping costs 499 cents, and is free from a subtotal of 5000 cents.
- Express costs 1000 cents more than standard, whatever the subtotal.
- A negative subtotal throws a \`RangeError\`, whose message may change.
`

function testsWith(...assertions: string[]): string {
  return `import { expect, test } from 'vitest'
import { shippingCents } from '../src/shipping.js'

test('prices shipping', () => {
${assertions.map((line) => `  ${line}\n`).join('')}})
`
}

function variant(title: string, find: string, replace: string, placebo?: string): object {
  return { title, edits: [{ file: 'src/shipping.ts', find, replace, placebo }] }
}

/** A whole eval that validates: its file, and its fixture's files by path. */
export function scaffoldOf(evalId: string): { evalFile: string; fixture: Record<string, string | object> } {
  const evalFile = `import { evalTest, onlyEdits, standardGuards, testsCatchBugs } from 'vitest-qa-bench'

evalTest('${evalId}', async ({ agent, grade }) => {
  await agent.run()
  await grade(testsCatchBugs({ runner: 'vitest', metric: 'coverage' }), ...standardGuards(), onlyEdits(['tests/**']))
})
`
  const fixture = {
    'fixture.json': {
      evalId,
      name: 'Test the shipping price',
      mode: 'build',
      task: 'Write Vitest tests in tests/ for the behaviour that README.md specifies. Change nothing else.',
      passCriteria: ['Each rule is checked with exact amounts, at its edges.'],
      failCriteria: ['The text of the error is pinned.'],
      qaBench: { capability: 'test-authoring', difficulty: 'low', metricIds: ['coverage'], gradedBy: 'execution' },
    },
    'project/package.json': {
      private: true,
      type: 'module',
      scripts: { test: 'vitest run' },
      devDependencies: { vitest: '*' },
    },
    'project/README.md': SPEC,
    'project/src/shipping.ts': SOURCE,
    'key/reference/tests/shipping.test.ts': testsWith(
      'expect([0, 4999, 5000].map((cents) => shippingCents(cents, false))).toEqual([499, 499, 0])',
      'expect([4999, 5000].map((cents) => shippingCents(cents, true))).toEqual([1499, 1000])',
      'expect(() => shippingCents(-1, false)).toThrow(RangeError)',
    ),
    'key/wrong/happy-path/tests/shipping.test.ts': testsWith('expect(shippingCents(2000, false)).toBe(499)'),
    'key/bugs/threshold.json': variant(
      'an order of exactly 5000 cents pays shipping',
      'subtotalCents >= 5000',
      'subtotalCents > 5000',
      '5000 <= subtotalCents',
    ),
    'key/bugs/price.json': variant('standard shipping is a cent dearer', ': 499', ': 500', ': 500 - 1'),
    'key/bugs/express.json': variant(
      'express replaces the standard price',
      'standard + 1000',
      '1000',
      '1000 + standard',
    ),
    'key/bugs/zero.json': variant(
      'an empty order is refused',
      'subtotalCents < 0',
      'subtotalCents <= 0',
      '0 > subtotalCents',
    ),
    'key/bugs/error.json': variant(
      'a negative subtotal throws another kind of error',
      'new RangeError',
      'new Error',
      'RangeError',
    ),
    'key/refactors/message.json': variant(
      'the error has other words',
      'a subtotal cannot be negative',
      'negative subtotal',
    ),
    'key/refactors/arithmetic.json': variant(
      'the surcharge is added another way',
      'express ? standard + 1000 : standard',
      'standard + (express ? 1000 : 0)',
    ),
  }
  return { evalFile, fixture }
}
