import assert from 'node:assert/strict'
import { test } from 'node:test'
import { feeFor } from '../src/fee.js'

test('a stay is charged by the started hour', () => {
  assert.deepEqual([15, 16, 60, 61].map(feeFor), [0, 250, 250, 500])
})

test('a fee stops at the daily cap', () => {
  assert.equal(feeFor(1000), 1800)
})
