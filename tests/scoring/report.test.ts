import { expect, test } from 'vitest'
import { cellOf } from '../../reporters/format.js'
import { renderMarkdown } from '../../reporters/markdown.js'
import { agentTables } from '../../reporters/tables.js'
import { wilson } from '../../src/scoring/rates.js'
import { trialsOf } from '../../src/store/report-schema.js'
import { recordWith, reportOf } from '../support/records.js'

const close = (values) => values.map((value) => (value === null ? null : expect.closeTo(value, 12)))

test('token efficiency is set by the leanest good trial of the same eval, repetition and layer', () => {
  const trials = trialsOf(
    reportOf([
      { agent: 'lean', score: 0.8, tokens: 1000 },
      { agent: 'heavy', score: 1, tokens: 4000 },
      { agent: 'cheap-and-poor', score: 0.75, tokens: 10 },
      { agent: 'silent', score: 1 },
      { agent: 'down', score: null, tokens: 5 },
      { agent: 'scripted', layer: 'deterministic-proxy', score: 1, tokens: 1 },
      { agent: 'lean', evalId: 'nobody-good', score: 0.7, tokens: 1000 },
    ]),
  )
  expect(trials.map(({ tokenEfficiency }) => tokenEfficiency)).toEqual([1, 0.25, 0.75, 0, null, 1, 0])
  expect(trials.map(({ overall }) => overall)).toEqual(close([0.86, 0.775, 0.75, 0.7, null, 1, 0.49]))
})

test('a partial token count sets no standard for a complete one', () => {
  const tokenUsage = { ...recordWith({ tokens: 2000 }).tokenUsage, partial: true }
  const trials = trialsOf(
    reportOf([
      { agent: 'partial', tokenUsage },
      { agent: 'complete', tokens: 50_000 },
    ]),
  )
  expect(trials.map(({ tokenEfficiency }) => tokenEfficiency)).toEqual([1, 1])
})

test('rates count each eval once, and cost per pass counts all that was spent', () => {
  const scores = { a: [1, 1, 0], b: [0, 0, 0], c: [1, 1, null] }
  const { bot } = reportOf(
    Object.entries(scores).flatMap(([evalId, own]) =>
      own.map((score, index) => ({ evalId, repetition: index + 1, score, tokens: 100, costUsd: 0.5 })),
    ),
  ).summary.byAgent
  expect(bot.passRate).toMatchObject({ n: 3, mean: expect.closeTo(5 / 9, 12), ci95: close(wilson(5 / 3, 3)) })
  expect(bot.passK.map(({ k, passAtK, passHatK }) => [k, passAtK.n, passAtK.mean, passHatK.mean])).toEqual(
    [
      [1, 3, 5 / 9, 5 / 9],
      [2, 3, 2 / 3, 4 / 9],
      [3, 2, 0.5, 0],
    ].map(close),
  )
  expect(bot.costPerPassUsd).toBe(4.5 / 4)
})

test('the table has every column, and shows what is unknown as unknown', () => {
  const report = reportOf([
    { agent: 'known', evalId: 'a', score: 1, tokens: 1000, costUsd: 0.2 },
    { agent: 'known', evalId: 'b', score: 0.5, tokens: 3000, costUsd: 0.4 },
    { agent: 'silent', evalId: 'a', score: 0, timedOut: true },
    { agent: 'silent', evalId: 'b', score: null },
  ])
  expect(agentTables(report)[0].rows.map((row) => row.join(' | '))).toEqual([
    'Agent | Rank | QA | 95% interval | Tok | Used | Cache R | Cache W | Cost | Time | Overall | P | Part | F | Blocked | Unscored | Timeouts',
    'known | 1 | 75.0 | 0.0 to 100.0 | 50.0 | 2k | n/a | n/a | $0.30 | 1.0s | 67.5 | 1 | 1 | 0 | 0 | 0 | 0',
    'silent | 1 | 0.0 | n/a | 0.0† | n/a | n/a | n/a | n/a | 1.0s | 0.0† | 0 | 0 | 1 | 0 | 1 | 1',
  ])
  expect(report.summary.byAgent.silent.costPerPassUsd).toBeNull()
  expect(renderMarkdown(report)).toContain('scored on different evals')
  expect(renderMarkdown(report)).toContain('silent has none for b')
})

test('a cell counts bugs, refactors, other checks and tripped guards', () => {
  const variants = ['caught', 'caught', 'missed', 'survived'].map((verdict) => ({
    kind: 'bug',
    id: '',
    title: '',
    verdict,
  }))
  const partial = recordWith({
    score: 0.5,
    checks: [{ id: 'bugs', score: 0.5, reason: '', weight: 1, variants }],
    guards: [true, false].map((tripped) => ({ id: 'guard', cap: 0.69, tripped })),
  })
  expect(cellOf([recordWith()])).toBe('1p/0f pass')
  expect(cellOf([partial])).toBe('3p/2f partial')
  expect(cellOf([partial, recordWith(), recordWith({ score: null })])).toBe('4p/2f 1 partial, 1 pass, 1 unscored')
})
