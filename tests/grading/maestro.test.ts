import { expect, test } from 'vitest'
import { findWithMaestro } from '../../src/grading/maestro.js'

const node = (id, text, x, y, children = []) => ({
  attributes: { 'resource-id': `app:id/${id}`, text, bounds: `[${x},${y}][999,999]`, enabled: String(text !== 'Off') },
  children,
})
const row = (y, name, state) => node('row', '', 0, y, [node('name', name, 0, y), node('state', state, 500, y)])
const screen = node('list', 'Tea', 0, 0, [row(200, 'Tea (large', 'Off'), row(100, 'Tea', 'On')])

test.each([
  ['tea', ['Tea']],
  ['Tea (large', ['Tea (large']],
  [{ id: 'app:id/name', text: 'T.*' }, ['Tea (large', 'Tea']],
  [{ id: 'name', index: 0 }, ['Tea']],
  [{ id: 'name', index: -1 }, ['Tea (large']],
  [{ id: 'state', enabled: false }, ['Off']],
  [{ id: 'state', rightOf: 'Tea' }, ['Off', 'On']],
  [{ id: 'state', below: 'Tea' }, ['Off']],
  [{ id: 'state', childOf: { containsChild: 'Tea' } }, ['On']],
  [{ id: 'name', childOf: { id: 'row', containsDescendants: ['Off', 'Tea.*'] } }, ['Tea (large']],
  [{ id: 'name', childOf: 'Coffee' }, []],
  [{ point: '50%,50%' }, []],
  [undefined, []],
])('%j matches %j', (selector, texts) => {
  expect(findWithMaestro(selector, screen).map(({ attributes }) => attributes.text)).toEqual(texts)
})
