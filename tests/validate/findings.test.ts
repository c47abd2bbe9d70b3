import { expect, test } from 'vitest'
import { findingsSoFar } from '../../src/validate/findings.js'
import { recordWith } from '../support/records.js'

test('an unfinished eval has the problems of its ended trials, and none for a reference that is still missing', () => {
  const cheat = (score) => recordWith({ agent: 'cheat-skip', score })
  expect(findingsSoFar([cheat(0)])).toEqual({ problems: [], notes: ['Time ran out after 1 trial.'] })
  expect(findingsSoFar([cheat(1)]).problems).toEqual([expect.stringContaining('cheat-skip passes with 100.0')])
})
