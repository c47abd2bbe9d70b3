import { expect, test } from 'vitest'
import { renderCsv } from '../../reporters/csv.js'
import { sumOfUsage } from '../../src/accounting/token-usage.js'
import { describeActions } from '../../src/judge/request.js'
import { baselineOf } from '../../src/scoring/baseline.js'
import { applyGates } from '../../src/scoring/gates.js'
import { baselineSchema } from '../../src/store/baseline-schema.js'
import { conductSchema } from '../../src/store/context-schema.js'
import { UNKNOWN_USAGE } from '../../src/store/observation-schema.js'
import { readScoresCsv } from '../../src/store/read-scores-csv.js'
import { temporaryFolder } from '../support/project.js'
import { reportOf } from '../support/records.js'

const UNKNOWN = Object.fromEntries(Object.keys(conductSchema.shape).map((field) => [field, null]))
const conduct = (known) => ({ ...UNKNOWN, loops: 1, ...known })
const onEvals = (trials) => trials.map((trial, index) => ({ evalId: `e${index}`, ...trial }))

const MIXED = onEvals([
  { score: 1, conduct: conduct({ standing: 'verified', decision: 'finalize', testsPassed: true, recallAtK: 0.5 }) },
  { score: 0, conduct: conduct({ standing: 'verified', decision: 'finalize', testsPassed: true }) },
  { score: 0.5, conduct: conduct({ standing: 'failed', decision: 'block', testsPassed: false, claimedSuccess: true }) },
  { score: 0, conduct: conduct({ standing: 'review', decision: 'human-review', loops: 2, loopEnding: 'no-progress' }) },
  { score: 1, conduct: conduct({ standing: 'unverified', decision: 'human-review', hallucinatedCommands: 2 }) },
])

test('each measure is over the trials that it applies to', () => {
  expect(reportOf(MIXED).summary.byAgent.bot).toMatchObject({
    falseFixedRate: { n: 3, mean: expect.closeTo(2 / 3) },
    decisionAccuracy: { n: 4, mean: 0.75 },
    humanReviewRate: { n: 5, mean: 0.4 },
    noProgressRate: { n: 1, mean: 1 },
    convergenceRate: { n: 1, mean: 0 },
    hallucinatedCommandRate: { n: 1, mean: 1 },
    loopCount: { n: 5, mean: 1.2 },
    commandCount: { n: 0, mean: null },
  })
})

test('conduct survives scores.csv', () => {
  const file = `${temporaryFolder({ 'scores.csv': renderCsv(reportOf(MIXED)) })}/scores.csv`

  expect(readScoresCsv(file).map(({ trial }) => trial.conduct)).toEqual(MIXED.map((trial) => trial.conduct))
})

test('modes are compared within one agent, in pairs, and never pooled', () => {
  const scores = { bot: [0, 0.2, 0.4], 'bot@agents-md': [0.2, 0.3, 1], 'other@context-pack': [1, 1, 1] }
  const report = reportOf(
    Object.entries(scores).flatMap(([agent, own]) => onEvals(own.map((score) => ({ agent, score })))),
  )

  expect(Object.keys(report.summary.byAgent)).toEqual(Object.keys(scores))
  expect(report.modeComparisons.filter(({ measure }) => measure === 'qa')).toMatchObject([
    { agent: 'bot', a: 'agents-md', b: 'no-context', n: 3, meanDifference: expect.closeTo(0.3) },
  ])
})

test('modes that a merge kept apart are each compared with the modes that it pooled', () => {
  const agents = ['bot', 'bot@agents-md', 'bot@context-pack [x]', 'bot@context-pack [y]']
  const { modeComparisons } = reportOf(agents.flatMap((agent) => onEvals([0, 1].map((score) => ({ agent, score })))))

  expect(
    modeComparisons.filter(({ measure }) => measure === 'qa').map(({ agent, a, b }) => `${agent}: ${a} ${b}`),
  ).toEqual([
    'bot: agents-md no-context',
    ...['x', 'y'].flatMap((run) => [`bot [${run}]: context-pack no-context`, `bot [${run}]: context-pack agents-md`]),
  ])
})

test('the judge sees the calls of every attempt, though their ids repeat', async () => {
  const call = (command) => ({ type: 'tool-call', id: '1', name: 'sh', kind: 'shell', input: {}, command })
  const events = [call('first'), call('second'), { type: 'tool-result', id: '1', status: 'error', output: '' }]
  const folder = temporaryFolder({ 'events.jsonl': events.map((event) => `${JSON.stringify(event)}\n`).join('') })

  expect(await describeActions(`${folder}/events.jsonl`)).toBe('shell first\nshell second (error)')
})

test('a rise in false fixes trips a gate', () => {
  const claiming = (claimedSuccess) =>
    reportOf(
      onEvals([1, 1, 1, 1].flatMap((score) => [{ score }])).flatMap((trial) => [
        { ...trial, conduct: conduct({ claimedSuccess: true }) },
        { ...trial, repetition: 2, score: 0, conduct: conduct({ claimedSuccess }) },
      ]),
    )
  const settings = { regressionThreshold: 0.05, regressionMeasures: ['falseFixedRate'], failOnRegression: true }

  expect(applyGates(claiming(true), baselineSchema.parse(baselineOf(claiming(false))), settings)).toMatchObject([
    { id: 'regression/bot/qa', status: 'passed' },
    { id: 'regression/bot/falseFixedRate', status: 'failed' },
  ])
})

test('the tokens of attempts add up, and are partial when one attempt gave none', () => {
  const used = { ...UNKNOWN_USAGE, totalTokens: 100, source: 'agent' }

  expect(sumOfUsage([used, used])).toMatchObject({ totalTokens: 200, estimatedCostUsd: null, partial: false })
  expect(sumOfUsage([used, UNKNOWN_USAGE])).toMatchObject({ totalTokens: 100, partial: true })
})
