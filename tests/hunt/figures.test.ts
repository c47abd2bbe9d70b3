import { existsSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { compareAreas } from '../../src/run/merge-areas.js'
import { figuresOf } from '../../src/scoring/hunt-summary.js'
import { readCsvTable } from '../../src/store/csv-table.js'
import { AREA_CSV_COLUMNS, huntRowsIn } from '../../src/store/read-area-csv.js'
import { temporaryFolder } from '../support/project.js'
import { PUBLIC_HUNT_DATA } from '../support/public-data.js'

const HEADER =
  'App,Area,Effort,Agent,Runs,Findings,Correct,Incorrect,Unmatched,Dup.,Precision,Recall,Score,Avg cost/run,Avg cost/correct finding'
const ROWS = [
  'Kiosk,Till,30 min,Bot,3,1.33,1.33,0.00,0.00,0.00,1.000,0.333,4.00,1.00,0.75',
  'Kiosk,Stock,30 min,Bot,3,9.33,2.33,7.00,0.00,0.00,0.250,0.117,-0.67,10.00,4.29',
]

const rowsOf = (file) => huntRowsIn(file, readCsvTable(file, AREA_CSV_COLUMNS))
const totalsIn = (file) => compareAreas([{ name: file, rows: rowsOf(file) }], undefined).totals
const csv = (text) => path.join(temporaryFolder({ 'areas.csv': text }), 'areas.csv')

test('totals are sums of unrounded means, and their ratios are ratios of those sums', () => {
  expect(totalsIn(csv([HEADER, ...ROWS].join('\n')))).toMatchObject([
    {
      ...{ agent: 'Bot', effort: '30 min', areas: 2, bugs: 24 },
      ...{ correct: expect.closeTo(11 / 3, 9), score: expect.closeTo(10 / 3, 9) },
      ...{ precision: expect.closeTo(11 / 32, 9), recall: expect.closeTo(11 / 72, 9) },
      costPerCorrect: expect.closeTo(3, 9),
    },
  ])
})

test('a per-area CSV reads the same after a spreadsheet has saved it', () => {
  const saved = [HEADER.toUpperCase(), ROWS[0], '', ROWS[1], ',,,,'].join('\r\n').replaceAll(',', ';')

  expect(totalsIn(csv(`\uFEFF${saved}`))).toEqual(totalsIn(csv([HEADER, ...ROWS].join('\n'))))
})

test('a row that is there twice, or has a word for a number, is named', () => {
  expect(() => rowsOf(csv([HEADER, ROWS[0], ROWS[0]].join('\n')))).toThrow('lines 2 and 3 have the same app')
  expect(() => rowsOf(csv([HEADER, ROWS[0].replace('4.00', 'four')].join('\n')))).toThrow(/line 2.*score/)
})

test('one unknown cost makes the total cost unknown, not smaller', () => {
  const [total] = totalsIn(csv([HEADER, ROWS[0].replace('1.00,0.75', ','), ROWS[1]].join('\n')))

  expect(total).toMatchObject({ costPerRun: null, costPerCorrect: null, correct: expect.closeTo(11 / 3) })
})

test('every interval holds its figure, and a share stays between 0 and 1', () => {
  const run = fc.record({ correct: fc.nat(6), incorrect: fc.nat(9), duplicates: fc.nat(3), costPerRun: fc.nat(20) })
  fc.assert(
    fc.property(fc.array(run, { minLength: 2 }), fc.constantFrom('mean', 'sum'), (runs, combine) => {
      const yields = runs.map((each) => ({ ...each, findings: 9, unmatched: 0, score: -each.incorrect, bugs: 6 }))
      const figures = figuresOf(yields, combine)
      for (const [name, interval] of Object.entries(figures.ci95).filter(([, each]) => each)) {
        expect(interval[0], name).toBeLessThanOrEqual(figures[name] + 1e-9)
        expect(interval[1], name).toBeGreaterThanOrEqual(figures[name] - 1e-9)
      }
      for (const end of [figures.ci95.precision ?? [], figures.ci95.recall ?? []].flat()) {
        expect(Math.abs(end - 0.5)).toBeLessThanOrEqual(0.5)
      }
    }),
    { seed: 1 },
  )
})

test('the published per-area results add up to the published totals', ({ skip }) => {
  const file = path.join(PUBLIC_HUNT_DATA, 'results/2026-11-02.csv')
  skip(!existsSync(file), 'the results of momentic-ai/qa-bench are not on this machine')

  const best = totalsIn(file).find(({ agent, effort }) => agent === 'Mo' && effort === '60 min')

  expect(best).toMatchObject({
    ...{ areas: 20, bugs: 1396, correct: expect.closeTo(269.3, 1), score: expect.closeTo(588.7, 1) },
    ...{ recall: expect.closeTo(0.193, 3), precision: expect.closeTo(0.842, 3), costPerCorrect: expect.closeTo(2.67) },
  })
})
