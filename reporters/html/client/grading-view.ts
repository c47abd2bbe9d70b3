import type { CriterionVerdict, Inquiry, Judgement } from '../../../src/store/judgement-schema.js'
import type { CheckRecord, VariantVerdict } from '../../../src/store/trial-schema.js'
import { orUnknown, points, tokens } from '../../format.js'
import type { TrialDetails } from '../page-data.js'
import { badge, type Child, h, note } from './dom.js'
import { findingsView } from './hunt-view.js'

export function part(title: string, ...children: Child[]): HTMLElement {
  return h('section', {}, h('h3', {}, title), children)
}

function finding(mark: HTMLElement, ...children: Child[]): HTMLElement {
  return h('div', { class: 'finding' }, mark, h('div', {}, children))
}

/** What decided a trial's score, the decisive things first. */
export function gradingView(record: TrialDetails['record']): Child {
  const { reason, exitCode, checks, guards, omittedChecks, judgement, failureTaxonomy, artifactWarnings } = record
  const totalWeight = checks.reduce((sum, { weight }) => sum + weight, 0)
  const caps = guards
    .filter(({ tripped }) => tripped)
    .map((guard) => finding(badge('fail', `cap ${points(guard.cap)}`), h('b', {}, guard.id), h('p', {}, guard.reason)))
  const labelled = (label: string, names: string[]): Child => names.length > 0 && note(`${label}: ${names.join(', ')}.`)
  return [
    part(
      record.score === null ? 'Why there is no score' : 'Why this score',
      reason && h('p', { class: 'banner' }, reason),
      Boolean(exitCode) && note(`The agent exited with status ${exitCode}.`),
      caps,
      checks.map((check) => checkView(check, totalWeight)),
      labelled(
        'Guards that held',
        guards.filter(({ tripped }) => !tripped).map(({ id }) => id),
      ),
      labelled('Checks left out for every compared agent', omittedChecks),
      labelled('Failure labels', failureTaxonomy),
      labelled('Warnings', artifactWarnings),
    ),
    record.hunt && part('Findings', findingsView(record.hunt)),
    judgement && part('Judge', judgementView(judgement)),
  ]
}

function checkView(check: CheckRecord, totalWeight: number): HTMLElement {
  const { id, score, reason, weight, metric, isJudged, variants = [] } = check
  const traits = [`${Math.round((weight / totalWeight) * 100)}% of the weight`, metric, isJudged && 'judged']
  return finding(
    badge(score === 1 ? 'pass' : score === 0 ? 'fail' : 'partial', points(score)),
    h('b', {}, id),
    h('small', {}, traits.filter(Boolean).join(' · ')),
    h('p', {}, reason),
    variants.toSorted((a, b) => a.kind.localeCompare(b.kind)).map(variantView),
  )
}

function variantView({ kind, title, verdict, detail }: VariantVerdict): HTMLElement {
  const tone = verdict === 'caught' || verdict === 'survived' ? 'pass' : 'fail'
  return finding(badge(tone, verdict), title, h('small', {}, kind), detail && note(detail))
}

function judgementView(judgement: Judgement): Child {
  switch (judgement.status) {
    case 'pending':
      return note('The judge has not been asked yet.')
    case 'no-judge':
      return note('No judge was configured.')
    case 'not-needed':
      return note(`No verdict was needed: ${judgement.reason}.`)
    case 'failed':
      return [h('p', { class: 'banner' }, `The judge gave no verdict: ${judgement.reason}`), inquiryView(judgement)]
    case 'judged': {
      const metrics = Object.entries(judgement.metricScores).map(([metric, score]) => `${metric} ${points(score)}`)
      return [
        judgement.criteria.map(criterionView),
        metrics.length > 0 && note(`Metrics: ${metrics.join(', ')}.`),
        inquiryView(judgement),
      ]
    }
  }
}

function criterionView({ kind, criterion, verdict, quote, quoteFound, reason }: CriterionVerdict): HTMLElement {
  const tone = verdict === 'partly' ? 'partial' : (verdict === 'met') === (kind === 'pass') ? 'pass' : 'fail'
  return finding(
    badge(tone, verdict.replace('-', ' ')),
    h('b', {}, criterion),
    h('small', {}, `${kind} criterion`),
    h('p', {}, reason),
    quote && h('blockquote', {}, quote),
    !quoteFound && badge('fail', 'quote not found in the evidence'),
  )
}

function inquiryView({ provider, model, promptHash, inputTokens, outputTokens, cut }: Inquiry): Child {
  const used = `${orUnknown(inputTokens, tokens)} tokens in, ${orUnknown(outputTokens, tokens)} out`
  return [
    cut.map(({ section, keptChars, totalChars }) =>
      h('p', { class: 'banner' }, `The judge saw ${keptChars} of ${totalChars} characters of ${section}.`),
    ),
    note(`${model} (${provider}), prompt ${promptHash.slice(0, 10)}, ${used}.`),
  ]
}
