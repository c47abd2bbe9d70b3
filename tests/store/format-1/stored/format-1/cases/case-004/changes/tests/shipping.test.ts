import { expect, test } from 'vitest'
import { shippingCents } from '../src/shipping.js'

test('prices shipping', () => {
  expect([0, 4999, 5000].map((cents) => shippingCents(cents, false))).toEqual([499, 499, 0])
  expect([4999, 5000].map((cents) => shippingCents(cents, true))).toEqual([1499, 1000])
  expect(() => shippingCents(-1, false)).toThrow(RangeError)
})
