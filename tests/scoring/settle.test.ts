import fc from 'fast-check'
import { expect, test } from 'vitest'
import { combineScore } from '../../src/scoring/score.js'
import { settle } from '../../src/scoring/settle.js'
import { recordWith, reportOf } from '../support/records.js'

const checkOf = (score, fields = {}) => ({ id: 'check', score, reason: '', weight: 1, ...fields })

function judged(pass, fail = [], fields = {}) {
  const verdicts = (kind, given) =>
    given.map((verdict) => ({ kind, verdict, criterion: kind, quote: '', quoteFound: true, reason: '' }))
  return {
    ...{ status: 'judged', weight: 1, canLift: true, metricScores: {}, cut: [], inputTokens: 1, outputTokens: 1 },
    ...{ provider: 'openai', model: 'scripted', promptHash: '' },
    criteria: [...verdicts('pass', pass), ...verdicts('fail', fail)],
    ...fields,
  }
}

test.for([
  ['all is met', [], judged(['met', 'met'], ['not-met']), 1],
  ['half credit for partly', [], judged(['met', 'partly']), 0.75],
  ['avoiding the faults earns nothing', [], judged(['not-met'], ['not-met', 'not-met']), 0],
  ['a fault fails the rubric', [], judged(['met'], ['met']), 0.39],
  ['a part of a fault keeps it from passing', [], judged(['met'], ['partly']), 0.69],
  ['it is weighed with the checks', [checkOf(0.5, { weight: 3 })], judged(['met']), 0.625],
  ['it does not lift a failed execution', [checkOf(0.5)], judged(['met'], [], { canLift: false }), 0.5],
  ['it still lowers one', [checkOf(0.5)], judged(['not-met'], [], { canLift: false }), 0.25],
  ['process checks earn nothing by themselves', [checkOf(1, { isProcess: true })], judged(['not-met']), 0],
  [
    'nor do they lift work that does not pass',
    [checkOf(0.15), checkOf(1, { isProcess: true, weight: 2 })],
    undefined,
    0.15,
  ],
  ['without a judge the checks decide', [checkOf(0.5)], { status: 'no-judge', weight: 1, canLift: true }, 0.5],
  [
    'and process checks cannot',
    [checkOf(1, { isProcess: true })],
    { status: 'no-judge', weight: 1, canLift: true },
    null,
  ],
  ['a failed judge leaves no score', [checkOf(1)], judged([], [], { status: 'failed', reason: 'down' }), null],
])('%s', ([, checks, judgement, score]) => {
  expect(settle(recordWith({ checks }), judgement).score).toEqual(score === null ? null : expect.closeTo(score, 12))
})

test('no verdict lifts a cap or a failed execution, and a second verdict leaves nothing of the first', () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true })
  const verdicts = fc.array(fc.constantFrom('met', 'partly', 'not-met'), { minLength: 1 })
  const judgements = fc.tuple(verdicts, verdicts, fc.record({ canLift: fc.boolean() })).map((parts) => judged(...parts))
  const property = fc.property(
    fc.array(share, { minLength: 1 }),
    share,
    judgements,
    judgements,
    (scores, cap, first, second) => {
      const trial = recordWith({
        checks: scores.map((score) => checkOf(score)),
        guards: [{ id: 'guard', cap, tripped: true }],
      })
      const settled = settle(trial, second)
      expect(settled.score).toBeLessThanOrEqual(second.canLift ? cap : combineScore(trial.checks, trial.guards))
      expect(settle(settle(trial, first), second)).toEqual(settled)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 200 })
})

test('a metric takes the judge’s score for it under the caps, and else the trial’s', () => {
  const guards = [{ id: 'guard', cap: 0.69, tripped: true }]
  const trial = settle(
    recordWith({ checks: [], guards }),
    judged(['partly'], [], { metricScores: { coverage: 0.2, maintainability: 1 } }),
  )
  const report = reportOf([trial], { labels: { one: { metricIds: ['coverage', 'maintainability', 'relevance'] } } })
  expect(Object.values(report.qaBench.breakdowns.byMetric).map(({ bot }) => bot.qa.mean)).toEqual([0.2, 0.69, 0.5])
  expect(report.summary.byAgent.bot.judgedShare).toBe(1)
})
