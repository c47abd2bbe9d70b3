import { groupBy } from '../groups.js'
import type { Baseline } from '../store/baseline-schema.js'
import type { Gate, Report } from '../store/report-schema.js'
import { count, listSome, oneLine } from '../text.js'
import { baselineOf, whyUnfit } from './baseline.js'
import { MEASURES, type MeasureName } from './measures.js'
import { type Change, measureChange } from './regression.js'
import { reaches } from './score.js'
import { NO_VARIANCE } from './statistics.js'
import { describeJudge, differingTerms } from './terms.js'

export interface GateSettings {
  regressionThreshold: number
  regressionMeasures: MeasureName[]
  failOnRegression: boolean
  minScore?: number
}

/** Without `failOnRegression` a baseline is still compared, and all that is found is a note. */
export function applyGates(report: Report, baseline: Baseline | undefined, settings: GateSettings): Gate[] {
  const { failOnRegression, minScore } = settings
  const unfit = whyUnfit(report)
  const isEnforced = failOnRegression || minScore !== undefined
  if (unfit && isEnforced) return [failed('run', `This run cannot pass a gate: ${unfit}.`)]
  if (unfit) return baseline ? [note('run', `This run is not compared with the baseline: ${unfit}.`)] : []

  const missing = failOnRegression ? [failed('baseline', 'There is no baseline to compare with.')] : []
  const findings = baseline ? compareWithBaseline(report, baseline, settings) : missing
  return [
    ...findings.map((gate) => (failOnRegression ? gate : note(gate.id, gate.message))),
    ...(minScore === undefined ? [] : minScoreGates(report, minScore)),
  ]
}

const failed = (id: string, message: string): Gate => ({ id, status: 'failed', message })
const note = (id: string, message: string): Gate => ({ id, status: 'note', message })

function minScoreGates({ summary, reproducibility }: Report, minScore: number): Gate[] {
  return [summary.byAgent, summary.huntsByAgent].flatMap((byAgent) =>
    Object.entries(byAgent)
      .filter(([agent]) => reproducibility.agents[agent]?.layer === 'real')
      .map(([agent, { qa }]): Gate => {
        const who = subjectOf(agent, byAgent === summary.huntsByAgent)
        const id = `min-score/${who}`
        if (qa.mean === null) return failed(id, `${who} has no score to hold against the minimum.`)
        const isEnough = reaches(qa.mean, minScore)
        const message = `${who} scored ${hundredths(qa.mean, 2)}, and the minimum is ${hundredths(minScore, 2)}.`
        return { id, status: isEnough ? 'passed' : 'failed', message }
      }),
  )
}

function subjectOf(agent: string, onHunts: boolean): string {
  return onHunts ? `${agent} on hunts` : agent
}

function compareWithBaseline(report: Report, baseline: Baseline, settings: GateSettings): Gate[] {
  const current = baselineOf(report)
  const name = `the baseline (run ${baseline.runId})`
  const obstacles = incompatibilities(baseline, current)
  if (obstacles.length > 0) return [failed('baseline', `Not comparable with ${name}: ${obstacles.join('; ')}.`)]

  const [earlier, present] = [Object.keys(baseline.agents), Object.keys(current.agents)]
  const pairs = present.map((agent) => ({ agent, matches: counterpartsOf(agent, present, earlier) }))
  if (pairs.every(({ matches }) => matches.length === 0)) {
    return [
      failed(
        'baseline',
        `Not comparable with ${name}: it has ${listSome(earlier) || 'no agent'}, and this run ${listSome(present)}.`,
      ),
    ]
  }
  const absent = earlier.filter((agent) => !pairs.some(({ matches }) => matches.includes(agent)))
  const changed = differingTerms(
    { ...baseline.terms, judge: describeJudge(baseline.judge) },
    { ...current.terms, judge: describeJudge(current.judge) },
  )
  const kinds = groupBy(Object.keys(current.evals), (evalId) =>
    report.qaBench.evals[evalId]?.mode === 'hunt' ? 'hunts' : 'tasks',
  )

  const ofAgent = ({ agent, matches }: (typeof pairs)[number]): Gate[] => {
    const id = `baseline/${agent}`
    if (matches.length > 1)
      return [failed(id, `${agent} is not in the baseline, and could stand for any of ${listSome(matches)}.`)]
    const [match] = matches
    const [was, is] = [match === undefined ? undefined : baseline.agents[match], current.agents[agent]]
    if (!was || !is) return [note(id, `${agent} is not in the baseline, so it is not gated.`)]
    const differences = differingTerms({ name: match ?? agent, ...was.terms }, { name: agent, ...is.terms })
    return [
      ...(differences.length > 0 ? [note(id, `${agent} differs from the baseline in ${differences.join(', ')}.`)] : []),
      ...[...kinds].flatMap(([kind, evalIds]) =>
        measureGates(subjectOf(agent, kind === 'hunts'), evalIds, was, is, settings),
      ),
    ]
  }
  return [
    ...(changed.length > 0 ? [note('baseline', `This run differs from ${name} in ${changed.join(', ')}.`)] : []),
    ...(absent.length > 0 ? [note('baseline', `In the baseline, but not in this run: ${listSome(absent)}.`)] : []),
    ...pairs.flatMap(ofAgent),
  ]
}

function incompatibilities(was: Baseline, is: Baseline): string[] {
  const [before, now] = [new Map(Object.entries(was.evals)), new Map(Object.entries(is.evals))]
  const shared = [...now.keys()].filter((evalId) => before.has(evalId))
  const changed = (hash: 'fixtureHash' | 'promptHash'): string[] =>
    shared.filter((evalId) => before.get(evalId)?.[hash] !== now.get(evalId)?.[hash])
  const judges = [was.judge, is.judge].map(describeJudge)
  const withRubric = shared.filter((evalId) => before.get(evalId)?.hasRubric || now.get(evalId)?.hasRubric)
  const hasOtherBugs = (evalId: string): boolean =>
    new Set([before, now].flatMap((evals) => evals.get(evalId)?.huntSeeds?.join() ?? [])).size > 1
  const found: [what: string, evalIds: string[]][] = [
    ['this run lacks the evals', [...before.keys()].filter((evalId) => !now.has(evalId))],
    ['the baseline lacks the evals', [...now.keys()].filter((evalId) => !before.has(evalId))],
    ['the fixture hashes differ for', changed('fixtureHash')],
    ['the prompts differ for', changed('promptHash')],
    ['other bugs were on (BENCHMARK_HUNT_SEED) in', shared.filter(hasOtherBugs)],
    [`the judge differs (${judges.join(', then ')}) for`, judges[0] === judges[1] ? [] : withRubric],
  ]
  return found.filter(([, evalIds]) => evalIds.length > 0).map(([what, evalIds]) => `${what} ${listSome(evalIds)}`)
}

/** Its own name or else, since a new model is what a gate is often for, those of its family that left the run. */
function counterpartsOf(agent: string, present: string[], earlier: string[]): string[] {
  if (earlier.includes(agent)) return [agent]
  // Of `family:model@context-mode [run]`, the family and the context mode.
  const kindOf = (name: string): string => name.replace(/ \[.*/, '').replace(/:[^@]*/, '')
  return earlier.filter((name) => !present.includes(name) && kindOf(name) === kindOf(agent))
}

type AgentResults = Baseline['agents'][string]

function measureGates(
  who: string,
  evalIds: string[],
  was: AgentResults,
  is: AgentResults,
  settings: GateSettings,
): Gate[] {
  const { regressionMeasures, regressionThreshold: threshold } = settings
  return [...new Set(['qa' as const, ...regressionMeasures])].map((measure): Gate => {
    const meansOf = ({ byEval }: AgentResults): Map<string, number> =>
      new Map(
        evalIds.flatMap((evalId) => {
          const value = byEval[evalId]?.[measure]
          return value === undefined ? [] : [[evalId, value] as const]
        }),
      )
    const id = `regression/${who}/${measure}`
    const change = measureChange(meansOf(was), meansOf(is), MEASURES[measure], threshold)
    if (!change) return failed(id, `${who}: no eval has ${measure} both in the baseline and in this run.`)
    const isTripped = change.verdict === 'regressed' || change.verdict === 'undecided'
    return {
      id,
      status: isTripped ? 'failed' : 'passed',
      message: `${who}: ${inWords(measure, change, threshold, evalIds.length)}`,
    }
  })
}

function inWords(measure: MeasureName, change: Change, threshold: number, evalCount: number): string {
  const { verdict, n, before, after } = change
  const isAmount = MEASURES[measure].scale === 'amount'
  const level = (value: number): number => (isAmount ? Number(value.toPrecision(4)) : hundredths(value))
  const evals = n < evalCount ? `${n} of ${evalCount} evals` : count(n, 'eval')
  const limit = sizeOf(threshold, isAmount)
  const conclusion = {
    'within-threshold': `No regression at a threshold of ${limit}.`,
    'within-noise': `That passes the threshold of ${limit}, but its interval includes 0, so it may be noise.`,
    regressed: `That is a regression: it passes the threshold of ${limit}, and its interval excludes 0.`,
    undecided: `That passes the threshold of ${limit}, and one eval cannot show whether it is noise. Add evals.`,
  }[verdict]
  const figures = `${measure === 'qa' ? 'QA' : measure} went from ${level(before)} to ${level(after)}`
  return `${figures}, ${describeMove(change, isAmount)} ${evals}. ${conclusion}${describeReach(change, isAmount)}`
}

function describeMove({ n, drop, ci95, varies }: Change, isAmount: boolean): string {
  if (!Number.isFinite(drop)) return 'up from nothing, over'
  const sign = drop < 0 ? -1 : 1
  const moved = `${sign < 0 ? 'better' : 'worse'} by ${sizeOf(Math.abs(drop), isAmount)}`
  if (!varies || !ci95) return `${Math.abs(drop) < NO_VARIANCE ? 'unchanged' : moved} on${n > 1 ? ' each of' : ''}`
  const bounds = ci95.map((bound) => hundredths(sign * bound)).sort((a, b) => a - b)
  return `${moved} (${bounds.join(' to ')}) over`
}

function describeReach({ detectable, before, varies }: Change, isAmount: boolean): string {
  if (detectable === null || !Number.isFinite(detectable)) return ''
  const smallest = `The smallest ${isAmount ? 'rise' : 'drop'} that this run could detect is about ${sizeOf(detectable, isAmount)}`
  if (!isAmount && detectable > before) return ` ${smallest}, which is more than there is to lose. Add evals.`
  return ` ${smallest}${varies ? '' : ', if evals keep changing alike'}.`
}

function sizeOf(share: number, isAmount: boolean): string {
  return isAmount ? `${hundredths(share)}%` : count(hundredths(share), 'point')
}

function hundredths(share: number, digits = 1): number {
  return Number((share * 100).toFixed(digits))
}

/** For the exit status: one line when a gate failed, and else none. */
export function describeFailures(gates: Gate[]): string[] {
  const ids = gates.filter(({ status }) => status === 'failed').map(({ id }) => id)
  return ids.length > 0 ? [oneLine(`${count(ids.length, 'gate')} failed: ${listSome(ids)}`)] : []
}
