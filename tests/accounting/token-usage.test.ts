import { expect, test } from 'vitest'
import { accountFor } from '../../src/accounting/token-usage.js'

const buckets = { inputTokens: 1000, cachedInputTokens: 20_000, cacheCreationInputTokens: 500, outputTokens: 200 }
const onlyTotal = {
  inputTokens: null,
  cachedInputTokens: null,
  cacheCreationInputTokens: null,
  outputTokens: null,
  totalTokens: 4000,
}
const prices = { input: 2, cachedInput: 0.2, cacheCreation: 4, output: 10 }

test.each([
  [
    'the total leaves out cache reads',
    buckets,
    {},
    { totalTokens: 1700, estimatedCostUsd: null, source: 'agent', warnings: [] },
  ],
  ['each bucket has its price', buckets, prices, { estimatedCostUsd: 0.01, costSource: 'prices', warnings: [] }],
  [
    'a reported cost beats prices',
    { ...buckets, costUsd: 0.5 },
    prices,
    { estimatedCostUsd: 0.5, costSource: 'agent' },
  ],
  [
    'a missing cache price is flagged',
    buckets,
    { input: 2, output: 10 },
    { estimatedCostUsd: 0.045, warnings: ['cache-priced-as-input'] },
  ],
  ['half a price list gives no cost', buckets, { input: 2 }, { estimatedCostUsd: null }],
  [
    'a bare total cannot use bucket prices',
    onlyTotal,
    prices,
    { totalTokens: 4000, inputTokens: null, estimatedCostUsd: null },
  ],
  ['a bare total can use a total price', onlyTotal, { total: 5 }, { estimatedCostUsd: 0.02 }],
  [
    'unknown stays null',
    null,
    { ...prices, total: 5 },
    { totalTokens: null, estimatedCostUsd: null, warnings: ['token-usage-not-found'] },
  ],
  [
    'a fallback is flagged',
    null,
    { fallbackTokens: 900 },
    { totalTokens: 900, source: 'fallback', warnings: ['token-usage-fallback'] },
  ],
  [
    'a fallback never replaces a figure',
    { ...buckets, partial: true },
    { fallbackTokens: 900 },
    { totalTokens: 1700, partial: true },
  ],
])('%s', (_what, usage, pricing, expected) => {
  expect(accountFor(usage, pricing)).toMatchObject(expected)
})
