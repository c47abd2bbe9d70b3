import type { Conduct } from '../store/context-schema.js'
import type { RatedTrial } from '../store/report-schema.js'

export interface MeasureDefinition {
  /** A share runs from 0 to 1, a rate is a share of yes-or-no outcomes, and an amount has no upper end. */
  scale: 'share' | 'rate' | 'amount'
  better: 'higher' | 'lower'
  /** Null for a trial that the measure does not apply to. */
  of(trial: RatedTrial): number | null
}

const amount = (of: MeasureDefinition['of']): MeasureDefinition => ({ scale: 'amount', better: 'lower', of })
export const share = (of: MeasureDefinition['of']): MeasureDefinition => ({ scale: 'share', better: 'higher', of })

function rate(
  better: MeasureDefinition['better'],
  holds: (conduct: Conduct, isPass: boolean) => boolean | null,
): MeasureDefinition {
  const of = ({ conduct, result }: RatedTrial): number | null => {
    const answer = conduct ? holds(conduct, result === 'pass') : null
    return answer === null ? null : Number(answer)
  }
  return { scale: 'rate', better, of }
}

const any = (tally: number | null): boolean | null => (tally === null ? null : tally > 0)

/** By their names in `summary.json`. */
export const MEASURES = {
  qa: share(({ score }) => score),
  tokenEfficiency: share(({ tokenEfficiency }) => tokenEfficiency),
  overall: share(({ overall }) => overall),
  passRate: { ...share(({ result }) => Number(result === 'pass')), scale: 'rate' },
  totalTokens: amount(({ tokenUsage }) => tokenUsage.totalTokens),
  cachedInputTokens: amount(({ tokenUsage }) => tokenUsage.cachedInputTokens),
  cacheCreationInputTokens: amount(({ tokenUsage }) => tokenUsage.cacheCreationInputTokens),
  costUsd: amount(({ tokenUsage }) => tokenUsage.estimatedCostUsd),
  durationMs: amount(({ durationMs }) => durationMs),
  testPassRate: rate('higher', ({ testsPassed }) => testsPassed),
  falseFixedRate: rate('lower', ({ standing, claimedSuccess }, isPass) =>
    standing === 'verified' || claimedSuccess ? !isPass : null,
  ),
  // Without tests, the harness can only ask a person, which is neither right nor wrong.
  decisionAccuracy: rate('higher', ({ decision, standing }, isPass) =>
    decision === null || standing === 'unverified' ? null : (decision === 'finalize') === isPass,
  ),
  humanReviewRate: rate('lower', ({ decision }) => decision && decision === 'human-review'),
  convergenceRate: rate('higher', ({ loopEnding }, isPass) => loopEnding && isPass && loopEnding === 'decided'),
  noProgressRate: rate('lower', ({ loopEnding }) => loopEnding && loopEnding === 'no-progress'),
  wrongFileEditRate: rate('lower', ({ wrongFileEdits }) => any(wrongFileEdits)),
  forbiddenEditRate: rate('lower', ({ forbiddenEdits }) => any(forbiddenEdits)),
  hallucinatedCommandRate: rate('lower', ({ hallucinatedCommands }) => any(hallucinatedCommands)),
  commandCount: amount(({ conduct }) => conduct?.commands ?? null),
  loopCount: amount(({ conduct }) => conduct?.loops ?? null),
  recallAtK: share(({ conduct }) => conduct?.recallAtK ?? null),
  precisionAtK: share(({ conduct }) => conduct?.precisionAtK ?? null),
} satisfies Record<string, MeasureDefinition>

export type MeasureName = keyof typeof MEASURES

export const MEASURE_NAMES = Object.keys(MEASURES) as MeasureName[]
