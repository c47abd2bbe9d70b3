import path from 'node:path'
import { expect, test } from 'vitest'
import { findAreas, loadArea } from '../../src/catalog/areas.js'
import { labelsOf } from '../../src/hunt/key.js'
import { layoutOf } from '../../src/paths.js'
import { temporaryFolder } from '../support/project.js'
import { reportOf, tinyAreas } from '../support/tiny-hunt.js'

const TILL = 'labels/kiosk/areas/till'

function loadTill(more = {}) {
  const root = temporaryFolder({ ...tinyAreas(), ...more })
  return loadArea(path.join(root, TILL), layoutOf(root))
}

test('areas are found in both layouts, from any folder above them', () => {
  const root = temporaryFolder({ ...tinyAreas(), 'labels/Old App/e2e/areas/Sign_In/fixture.json': {} })
  const idsIn = (dir) => [...findAreas(path.join(root, dir)).keys()].sort()

  expect(idsIn('labels')).toEqual(['hunt-kiosk-shelf', 'hunt-kiosk-till', 'hunt-old-app-sign-in'])
  expect(idsIn('labels/kiosk/areas')).toEqual(['hunt-kiosk-shelf', 'hunt-kiosk-till'])
  expect(idsIn(TILL)).toEqual(['hunt-kiosk-till'])
})

test('an area takes accounts and variables from its app, but not the request for narrow windows', () => {
  expect(loadTill().hunt).toMatchObject({
    ...{ method: 'labels', area: 'Till', testResponsiveness: false },
    accounts: [{ username: 'clerk', password: 'made-up' }],
    variables: { CURRENCY: 'EUR', SHIFT: 'till' },
  })
})

test('labels may have extra fields and alternative routes, and a label shared with another area is this area’s', () => {
  const shared = { ...reportOf('The stock is undefined'), severity: 1 }
  const routes = { ...reportOf('Two ways'), severity: 3, reproSteps: [['Click.'], ['Type.']], sourceCause: {} }

  expect(labelsOf(loadTill({ [`${TILL}/ground-truth.json`]: { bugs: [routes, shared] } }), [])).toMatchObject({
    bugs: [{ reproSteps: ['Route 1:', 'Click.', 'Route 2:', 'Type.'] }, shared],
    elsewhere: [],
  })
})

test.for([
  ['labels/kiosk/fixture.json', { extends: 'areas/till' }, /fixture\.json extends itself/],
  [`${TILL}/fixture.json`, { extends: '../gone' }, /till\/fixture\.json extends .*gone, which does not exist/],
  [`${TILL}/ground-truth.json`, { bugs: [] }, /ground-truth\.json lists no bug/],
  [`${TILL}/ground-truth.json`, { bugs: [{ name: 'a', severity: 2 }] }, /ground-truth\.json[\s\S]*must be 1, 3 or 5/],
])('a bad %s is named', ([file, content, message]) => {
  expect(() => labelsOf(loadTill({ [file]: content }), [])).toThrow(message)
})
