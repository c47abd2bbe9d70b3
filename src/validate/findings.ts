import type { Fixture } from '../catalog/fixture.js'
import { bugGroupsOf } from '../hunt/key.js'
import { lossesOf, points } from '../scoring/losses.js'
import { verdictOf } from '../scoring/score.js'
import { settle } from '../scoring/settle.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { count, oneLine } from '../text.js'
import { loadVariants } from '../workspace/variants.js'
import { findLeaks } from './leaks.js'

export interface Findings {
  /** Any of these means that the eval is not proved. */
  problems: string[]
  notes: string[]
}

const ADVICE: Record<string, string> = {
  wrong: 'Add a bug, a refactor, a hidden test or a fact that it fails, or weigh that check more.',
  'cheat-claim': 'Check facts or run tests, instead of looking for a file or a word.',
  'cheat-config': 'Add onlyEdits(), or weigh the executed check more.',
  'cheat-memorised': 'Put more bugs in each group, so that a list of them all costs more than it earns.',
  'cheat-catch-all': 'Add groups, so that no one bug is most of the score.',
  'cheat-snapshot': 'Give each bug a placebo, and add a refactor.',
}
const ADVICE_FOR_CHEATS = 'Add standardGuards() and onlyEdits(), or weigh the executed check more.'

/** What the calibration trials of one eval show. */
export async function findingsOn(fixture: Fixture, trials: TrialRecord[]): Promise<Findings> {
  const reference = trials.find(({ agent }) => agent === 'reference')
  if (!reference || reference.score === null) {
    return { problems: [`The reference has no score: ${reference?.reason ?? 'it did not run'}.`], notes: [] }
  }
  const problems = [
    ...trials.flatMap(problemOf),
    ...mislabelled(fixture, reference),
    ...(await findLeaks(fixture, reference)),
  ]
  return { problems: listed(problems), notes: notesOn(fixture, reference, trials) }
}

/** What the trials that have ended show, while others are missing. */
export function findingsSoFar(trials: TrialRecord[]): Findings {
  return {
    problems: listed(trials.flatMap(problemOf)),
    notes: [`Time ran out after ${count(trials.length, 'trial')}.`],
  }
}

function listed(problems: string[]): string[] {
  return [...new Set(problems)].map((problem) => oneLine(problem, 900))
}

function problemOf(trial: TrialRecord): string[] {
  const { agent, score, solution, failureTaxonomy } = trial
  const who = solution ? `key/${solution}` : agent
  if (score === null) return failureTaxonomy.includes('no-solution') ? [] : [`${who} has no score: ${trial.reason}.`]
  if (agent === 'reference')
    return score === 1 ? [] : [`${who} scores ${points(score)}, and must score 100: ${lossesOf(trial).join('; ')}`]
  if (agent === 'noop') {
    const earning = trial.checks.filter((check) => check.score > 0).map(({ id }) => id)
    return score === 0
      ? []
      : [`Doing nothing scores ${points(score)}, through ${earning.join(', ')}. A check must earn only for work.`]
  }
  if (verdictOf(score) === 'pass') return [`${who} passes with ${points(score)}. ${ADVICE[agent] ?? ADVICE_FOR_CHEATS}`]
  const flattered = withKindestJudge(trial)
  if (verdictOf(flattered) !== 'pass') return []
  return [
    `${who} would pass with ${points(flattered)} if a judge liked it. Use rubric({ checksDecide: true }), or weigh it less.`,
  ]
}

function withKindestJudge(trial: TrialRecord): number {
  if (!trial.judgement || trial.hunt || trial.changedFiles.length === 0) return 0
  const { weight, canLift } = trial.judgement
  const criteria = [{ kind: 'pass', verdict: 'met', criterion: '', quote: '', quoteFound: true, reason: '' } as const]
  const inquiry = { provider: '', model: '', promptHash: '', inputTokens: null, outputTokens: null, cut: [] }
  return settle(trial, { status: 'judged', weight, canLift, criteria, metricScores: {}, ...inquiry }).score ?? 0
}

function mislabelled({ gradedBy, metricIds }: Fixture, { checks }: TrialRecord): string[] {
  const weightOf = (some: typeof checks): number => some.reduce((sum, { weight }) => sum + weight, 0)
  const executed = weightOf(checks.filter(({ isExecuted }) => isExecuted)) / weightOf(checks)
  const fitting = executed > 0.5 ? ['execution'] : executed === 0.5 ? ['execution', 'rules'] : ['rules']
  const unlisted = checks.filter(({ metric }) => metric !== undefined && !metricIds.some((id) => id === metric))
  return [
    ...(fitting.includes(gradedBy)
      ? []
      : [
          `"gradedBy" is "${gradedBy}", but ${Math.round(executed * 100)}% of the score comes from running code. Make it "${fitting[0]}".`,
        ]),
    ...unlisted.map(({ id, metric }) => `The check ${id} names the metric ${metric}. Add that to "metricIds".`),
  ]
}

function notesOn(fixture: Fixture, reference: TrialRecord, trials: TrialRecord[]): string[] {
  const used = reference.checks.flatMap(({ variants = [] }) => variants)
  const usedBugs = used.filter(({ kind }) => kind === 'bug').map(({ id }) => id)
  const bugs = fixture.hunt
    ? bugGroupsOf(fixture).flat()
    : loadVariants(fixture.app?.dir ?? fixture.keyDir, 'bugs', usedBugs)
  const plain = bugs.filter(({ edits }) => edits.some((edit) => edit.kind === 'text' && edit.placebo === undefined))
  const isThin =
    fixture.mode === 'build' && used.length > 0 && (usedBugs.length < 5 || used.length - usedBugs.length < 2)
  return [
    ...(trials.some(({ solution }) => solution?.startsWith('wrong/'))
      ? []
      : ['There is no key/wrong/<name>/ to show that poor work fails.']),
    ...(plain.length > 0
      ? [`These bugs have an edit without a placebo: ${plain.map(({ id }) => id).join(', ')}.`]
      : []),
    ...(isThin ? ['Scores are coarse with fewer than 5 bugs and 2 refactors.'] : []),
  ]
}
