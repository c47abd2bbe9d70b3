import { expect, test } from 'vitest'
import { outlineOf } from '../../src/grading/outline/outline-script.js'

test('an outline has the imports, calls and classes of the code, and not of its comments or strings', () => {
  const text = `
    import { test as it } from '../support/app'
    import * as pages from './pages'
    import './setup'
    // page.locator('.old')
    it('new OldPage()', ({ page }) => new pages.CartPage(page)?.open())`

  expect(outlineOf('a.spec.ts', text)).toEqual({
    imports: [
      { name: 'test', from: '../support/app' },
      { name: '*', from: './pages' },
      { name: '*', from: './setup' },
    ],
    calls: ['it', 'open'],
    creates: ['CartPage'],
  })
})

test('broken code has no outline', () => {
  expect(outlineOf('a.spec.ts', 'test(() => {')).toBeUndefined()
})
