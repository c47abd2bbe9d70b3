import { expect, test } from 'vitest'
import { loadApp } from '../../src/apps/app.js'
import { isScript, parseNodes } from '../../src/syntax.js'
import { textOf } from '../../src/workspace/tree.js'
import { applyPlacebos, applyVariant, filesTouchedBy, loadVariants } from '../../src/workspace/variants.js'
import { checkout } from '../support/project.js'

const backoffice = `${checkout}/fixtures/apps/backoffice`
const { source } = await loadApp(backoffice)
const bugs = loadVariants(backoffice, 'bugs')
const refactors = loadVariants(backoffice, 'refactors')

function touchedText(tree, variants) {
  const files = [...filesTouchedBy(variants)]
  for (const file of files.filter(isScript)) parseNodes(file, textOf(tree, file))
  return files.map((file) => textOf(tree, file)).join()
}

test.each(bugs)('the bug $id and its placebo each change the back office in a way of their own', (bug) => {
  const builds = [source, applyVariant(source, bug), applyPlacebos(source, [bug])]
  expect(new Set(builds.map((build) => touchedText(build, [bug]))).size).toBe(3)
})

test.each(refactors)('the refactor $id applies', (refactor) => {
  expect(touchedText(applyVariant(source, refactor), [refactor])).not.toBe(touchedText(source, [refactor]))
})

test('all bugs can be on at once', () => {
  expect(touchedText(bugs.reduce(applyVariant, source), bugs)).not.toBe(touchedText(source, bugs))
})
