import { parse } from 'csv-parse/sync'
import { stringify } from 'csv-stringify/sync'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { renderCsv } from '../../reporters/csv.js'
import { mergeRuns } from '../../src/run/merge.js'
import { UNKNOWN_USAGE } from '../../src/store/observation-schema.js'
import { readScoresCsv } from '../../src/store/read-scores-csv.js'
import { escapeCell, unescapeCell } from '../../src/store/scores-csv.js'
import { temporaryFolder } from '../support/project.js'
import { reportOf } from '../support/records.js'

const judge = { provider: 'openai', model: 'j', promptHash: 'abc' }
const judgement = { status: 'judged', weight: 0.25, canLift: true, criteria: [], metricScores: {}, cut: [], ...judge }
const wasted = { ...UNKNOWN_USAGE, totalTokens: 7, estimatedCostUsd: 0.5 }
const report = reportOf(
  [
    { evalId: 'one', score: 2 / 3, tokens: 12_345, costUsd: 1.125, reason: '=1+1;@SUM(A1), "quoted"' },
    {
      evalId: 'two',
      score: 1,
      tokens: 800,
      costUsd: 1e-7,
      judgement: { ...judgement, inputTokens: 1, outputTokens: 1 },
    },
    { evalId: '-three', score: null, telemetry: null },
    { evalId: 'one', agent: 'other', score: 0, timedOut: true, checks: [] },
    {
      ...{ evalId: 'two', agent: 'other', score: 0.9, tokens: 400, costUsd: 2 },
      failedAttempts: [{ cause: 'overload', message: 'busy', durationMs: 1, tokenUsage: wasted }],
    },
  ],
  { reproducibility: { judge } },
)
const csv = renderCsv(report)
const read = (content) => readScoresCsv(`${temporaryFolder({ 'scores.csv': content })}/scores.csv`)
const resaved = (change, options = {}) =>
  stringify(
    parse(csv).map((row, line) => row.map((cell) => change(cell, line))),
    options,
  )
const same = (cell) => cell

test('a CSV gives the summaries and comparisons of its run', () => {
  const merged = mergeRuns([{ name: 'scores.csv', entries: read(csv) }], report.qaBench.weighting)
  expect(merged.summary).toEqual(report.summary)
  expect(merged.comparisons).toEqual(report.comparisons)
  expect(merged.reproducibility.judge).toEqual(judge)
  expect(merged.runsByEval.one.bot[0].reason).toContain('=1+1;@SUM(A1), "quoted"')
})

test('no cell starts a formula, whichever delimiter a spreadsheet splits at', () => {
  expect(csv).toContain("'-three")
  const text = fc.string({ unit: fc.constantFrom(...'=+-@＝\'";\t\r\n a,') })
  const property = fc.property(text, (original) => {
    const cell = escapeCell(original)
    expect(unescapeCell(cell)).toBe(original)
    for (const part of cell.split(/[;\t\r\n]/)) expect(part).not.toMatch(/^[\s"]*[=+\-@＝]/)
  })
  fc.assert(property, { seed: 1, numRuns: 400 })
})

test.each([
  ['a BOM and CRLF', resaved(same, { bom: true, record_delimiter: 'windows' })],
  ['semicolons and decimal commas', resaved((cell) => cell.replace(/^(\d+)\.(\d+)$/, '$1,$2'), { delimiter: ';' })],
  ['whole numbers as decimals', resaved((cell) => cell.replace(/^\d+$/, '$&.0'))],
  ['its header again further down', csv.replace(/^(.*\n)(.*\n)/, '$1$2$1')],
  ['tabs', resaved(same, { delimiter: '\t' })],
  ['every cell quoted', resaved(same, { quoted: true, quoted_empty: true })],
  [
    'other letter case',
    resaved((cell, line) => (line === 0 || /^(real|pass|build)$/.test(cell) ? cell.toUpperCase() : cell)),
  ],
  ['a title and empty rows', `sep=,\nNightly scores\n\n${csv.replaceAll('\n', '\n,,,\n\n')}`],
  ['columns in another order', stringify(parse(csv).map((row) => ['note', ...row.reverse()]))],
])('a CSV saved with %s reads the same', (_, content) => {
  expect(read(content)).toEqual(read(csv))
})

test.each([
  [csv.replace('12345', '"12,345"'), 'line 2: total_tokens is "12,345", but it takes a whole number without thousands'],
  [csv.replace('12345', '12.000'), 'total_tokens is "12.000"'],
  [csv.replace('1.125', '"1,125"'), 'cost_usd is "1,125"'],
  [csv.replace('0.9,', '90,'), 'line 5: score is "90", but it takes a number from 0 to 1'],
  [csv.replace('0.9,', '0.1,'), 'result is "pass", but it takes fail for a score of "0.1"'],
  [csv.replace('1.125', '1,125'), 'line 2 has more cells than the header'],
  [csv.slice(0, -70), 'line 6'],
  [csv.replace('fixture_hash', 'x'), 'scores.csv lacks the columns fixture_hash.'],
  ['', 'lacks the columns run_id'],
])('wrong or ambiguous CSV %# is refused', (content, message) => {
  expect(() => read(content)).toThrow(message)
})
