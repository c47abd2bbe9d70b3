import { expect, test } from 'vitest'
import { loadApp } from '../../src/apps/app.js'
import { hashTree } from '../../src/workspace/tree.js'
import { applyPlacebos, applyVariant, loadVariants } from '../../src/workspace/variants.js'
import { checkout } from '../support/project.js'

const shop = `${checkout}/fixtures/apps/shop`
const { source } = await loadApp(shop)

test.each(loadVariants(shop, 'bugs'))(
  'the bug $id and its placebo each change the shop in a way of their own',
  (bug) => {
    expect(new Set([source, applyVariant(source, bug), applyPlacebos(source, [bug])].map(hashTree)).size).toBe(3)
  },
)

test.each(loadVariants(shop, 'refactors'))('the refactor $id applies', (refactor) => {
  expect(hashTree(applyVariant(source, refactor))).not.toBe(hashTree(source))
})
