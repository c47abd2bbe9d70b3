import { expect, test } from 'vitest'
import { matcherOf } from '../../src/grading/test-files.js'

test('a negated glob only takes files away', () => {
  const files = ['tests/a.ts', 'tests/.hidden', 'tests/frozen.ts', 'src/a.ts']
  expect(files.filter(matcherOf(['tests/**', '!tests/frozen.ts']))).toEqual(['tests/a.ts', 'tests/.hidden'])
})
