import assert from 'node:assert/strict'
import { test } from 'node:test'
import { opensFor } from '../src/barrier.js'

const FULL = {
  permits: [{ plate: 'ab-123', lastDay: '2026-03-31' }],
  freeSpaces: 4,
  today: '2026-03-31',
  clock: '09:00',
}

test('a full car park opens only to a permit', () => {
  assert.deepEqual([opensFor('AB 123', FULL), opensFor('CD 456', FULL)], [true, false])
})

test('a permit ends with its last day', () => {
  assert.equal(opensFor('AB 123', { ...FULL, today: '2026-04-01' }), false)
})
