import { MEASURE_NAMES, type MeasureName } from '../src/scoring/measures.js'
import type { Report } from '../src/store/report-schema.js'
import type { AgentSummary, Measure, ModeComparison } from '../src/store/summary-schema.js'
import { dollars, duration, interval, orUnknown, points, probability, tokens } from './format.js'
import type { League, Table } from './tables.js'

type Format = (value: number) => string

const tenths: Format = (value) => value.toFixed(1)

const SHOWN: Record<MeasureName, [label: string, format: Format]> = {
  qa: ['QA', points],
  tokenEfficiency: ['Tok', points],
  overall: ['Overall', points],
  passRate: ['Pass rate', points],
  totalTokens: ['Used', tokens],
  cachedInputTokens: ['Cache R', tokens],
  cacheCreationInputTokens: ['Cache W', tokens],
  costUsd: ['Cost', dollars],
  durationMs: ['Time', duration],
  testPassRate: ['Test pass', points],
  falseFixedRate: ['False fixed', points],
  decisionAccuracy: ['Decision accuracy', points],
  humanReviewRate: ['Human review', points],
  convergenceRate: ['Convergence', points],
  noProgressRate: ['No progress', points],
  wrongFileEditRate: ['Wrong-file edits', points],
  forbiddenEditRate: ['Forbidden edits', points],
  hallucinatedCommandRate: ['Hallucinated commands', points],
  commandCount: ['Commands', tenths],
  loopCount: ['Loops', tenths],
  recallAtK: ['Recall@K', points],
  precisionAtK: ['Precision@K', points],
}

export function measureTableOf(agents: League['agents']): Table {
  const rows = agents.flatMap(([agent, summary]) =>
    measuresIn(summary)
      .filter(([, , { n }]) => n > 0)
      .map(([name, format, { n, mean, median, sd, ci95 }]) => [
        ...[agent, name, String(n)],
        ...[mean, median, sd].map((value) => orUnknown(value, format)),
        interval(ci95, format),
      ]),
  )
  return { title: 'Measures', rows: [['Agent', 'Measure', 'Evals', 'Mean', 'Median', 'SD', '95% interval'], ...rows] }
}

function measuresIn(summary: AgentSummary): [string, Format, Measure][] {
  const ofTries = summary.passK.slice(1).flatMap(({ k, passAtK, passHatK }): [string, Format, Measure][] => [
    [`pass@${k}`, points, passAtK],
    [`pass^${k}`, points, passHatK],
  ])
  return MEASURE_NAMES.flatMap((name): [string, Format, Measure][] => [
    [...SHOWN[name], summary[name]],
    ...(name === 'passRate' ? ofTries : []),
  ])
}

const BESIDE_QA: MeasureName[] = ['passRate', 'falseFixedRate', 'totalTokens', 'costUsd', 'durationMs']

export const MODE_NOTE =
  'A row of modes is one agent with more context minus the same agent with less, on the evals that both have, with the 95% interval in brackets. False fixed is the share of work that was verified or claimed as a success, and did not pass.'

export function modeTable({ modeComparisons }: Report, layer: League['layer'], title: string): Table {
  const own = modeComparisons.filter((comparison) => comparison.layer === layer)
  const rows = own
    .filter(({ measure }) => measure === 'qa')
    .map((qa) => {
      const { agent, a, b } = qa
      const ofPair = own.filter((each) => each.agent === agent && each.a === a && each.b === b)
      const others = BESIDE_QA.map((name) =>
        differenceOf(
          name,
          ofPair.find(({ measure }) => measure === name),
        ),
      )
      return [agent, a, b, String(qa.n), differenceOf('qa', qa), probability(qa.pAdjusted), ...others]
    })
  const header = ['Agent', 'Mode', 'Minus', 'Evals', 'QA', 'p (Holm)', ...BESIDE_QA.map((name) => SHOWN[name][0])]
  return { title, rows: [header, ...rows] }
}

function differenceOf(name: MeasureName, comparison: ModeComparison | undefined): string {
  const [, format] = SHOWN[name]
  const signed: Format = (value) =>
    (format(Math.abs(value)) === format(0) ? '' : value < 0 ? '-' : '+') + format(Math.abs(value))
  const { meanDifference = null, ci95 = null } = comparison ?? {}
  const isTelling = ci95 && signed(ci95[0]) !== signed(ci95[1])
  return orUnknown(meanDifference, signed) + (isTelling ? ` (${interval(ci95, signed)})` : '')
}
