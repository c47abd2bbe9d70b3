import { expect, test } from 'vitest'
import { loadApp } from '../../src/apps/app.js'
import { hashTree } from '../../src/workspace/tree.js'
import { applyPlacebos, applyVariant, loadVariants } from '../../src/workspace/variants.js'
import { checkout } from '../support/project.js'

const ferry = `${checkout}/fixtures/apps/ferry`
const { source } = await loadApp(ferry)

test.each(loadVariants(ferry, 'bugs'))(
  'the bug $id and its placebo each change the app in a way of their own',
  (bug) => {
    expect(new Set([source, applyVariant(source, bug), applyPlacebos(source, [bug])].map(hashTree)).size).toBe(3)
  },
)
