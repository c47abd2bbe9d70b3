import { expect, test } from 'vitest'
import { buildPrompt, iterationBudget } from '../../src/agents/prompt.js'
import { loadFixture } from '../../src/catalog/fixture.js'
import { settingsSchema } from '../../src/config/schema.js'
import { layoutOf } from '../../src/paths.js'
import { evalFiles, temporaryFolder } from '../support/project.js'

function fixtureWithLog(log) {
  const files = evalFiles('one', {
    fixture: { mode: 'fix', passCriteria: ['a hidden criterion'] },
    files: { 'failure.log': log },
  })
  return loadFixture(layoutOf(temporaryFolder(files)), 'one')
}

test('each profile adds to the one before it, and none shows the criteria', () => {
  const [raw, minimal, qa] = ['raw', 'minimal', 'qa'].map((profile) =>
    buildPrompt(fixtureWithLog('\u001b[31m1 failed\r\n'), profile),
  )
  expect(raw).toBe('Answer one.\n\nFailure log:\n\n1 failed\n')
  expect(minimal).toMatch(/^Mode: fix\n\nWork only inside the current folder/)
  expect(minimal.endsWith(raw) && qa.endsWith(minimal) && qa !== minimal).toBe(true)
  expect(qa).not.toContain('hidden criterion')
})

test('a long log loses its middle, and the prompt says where the rest is', () => {
  const prompt = buildPrompt(fixtureWithLog(`first${'.'.repeat(100_000)}last`), 'raw')
  expect(prompt).toMatch(/first\.+\n\[\d+ characters left out; the whole log is in \.\.\/task\/failure\.log\]\n\.+last/)
  expect(prompt.length).toBeLessThan(25_000)
})

test('the iteration budget follows the difficulty, unless it is static', () => {
  const budgets = (settings) =>
    ['low', 'medium', 'high', 'ultra', 'max'].map((level) => iterationBudget(level, settingsSchema.parse(settings)))
  expect(budgets({})).toEqual([75, 95, 120, 150, 180])
  expect(budgets({ maxIterationsPolicy: 'static', maxIterations: 9 })).toEqual([9, 9, 9, 9, 9])
})
