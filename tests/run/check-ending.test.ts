import { expect, test } from 'vitest'
import { settingsSchema } from '../../src/config/schema.js'
import { checkEnding } from '../../src/run/check-ending.js'
import { baselineOf } from '../../src/scoring/baseline.js'
import { temporaryFolder } from '../support/project.js'
import { reportOf } from '../support/records.js'

const baseline = baselineOf(reportOf([{}]))
const root = temporaryFolder({
  'saved.json': `\uFEFF${JSON.stringify(baseline)}`,
  'conflict.json': '<<<<<<< ours',
  'summary.json': reportOf([{}]),
  'newer.json': { ...baseline, formatVersion: 2 },
  'edited.json': JSON.stringify(baseline).replace('"qa":1', '"qa":80'),
})
const check = (options) => checkEnding(root, settingsSchema.parse(options))

test('a baseline is found from the project root, and a lenient upload stops nothing', () => {
  expect(check({ baseline: 'saved.json', supatestEvalDashboardUpload: true })).toEqual(baseline)
})

test.each([
  [{ failOnRegression: true }, 'BENCHMARK_BASELINE names no baseline file'],
  [{ baseline: 'conflict.json' }, 'conflict.json is not readable JSON'],
  [{ baseline: 'summary.json' }, 'summary.json is not a baseline file'],
  [{ baseline: 'newer.json' }, 'reads only format 1'],
  [{ baseline: 'edited.json' }, '"agents.bot.byEval.one.qa" is 80'],
  [{ supatestEvalDashboardUpload: true, supatestEvalDashboardStrict: true }, 'DASHBOARD_URL is not set'],
])('%j is refused', (options, message) => {
  expect(() => check(options)).toThrow(message)
})
