import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Redactor } from '../../src/sandbox/redact.js'

test('a stream is masked the same wherever its chunks end, even for secrets that overlap', async () => {
  const letters = (limits) => fc.string({ unit: fc.constantFrom('x', 'y', 'ü'), ...limits })
  const secrets = fc.array(letters({ minLength: 2, maxLength: 5 }), { minLength: 1, maxLength: 3 })
  const property = fc.asyncProperty(
    secrets,
    letters({ maxLength: 40, size: 'max' }),
    fc.integer({ min: 1, max: 7 }),
    async (known, text, size) => {
      const bytes = Buffer.from(text)
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
        bytes.subarray(index * size, (index + 1) * size),
      )
      const redactor = new Redactor(known)
      const streamed = String(await buffer(Readable.from(chunks).pipe(redactor.stream())))
      expect(streamed).toBe(redactor.text(text))
      for (const secret of known) expect(streamed).not.toContain(secret)
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 500 })
})

test('a secret is masked inside JSON and URLs, and other bytes stay as they are', () => {
  const secret = 'pa"ss/wörd+1'
  const redactor = new Redactor([secret])
  expect(redactor.text(`${JSON.stringify({ secret })} ?key=${encodeURIComponent(secret)}`)).toBe(
    '{"secret":"[redacted]"} ?key=[redacted]',
  )
  const binary = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))
  expect(redactor.bytes(binary)).toEqual(binary)
})
