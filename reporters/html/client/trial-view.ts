import { dollars, duration, orUnknown, points, resultOf, tokens } from '../../format.js'
import type { Step, TrialDetails } from '../page-data.js'
import { conductView } from './context-view.js'
import { badge, type Child, disclosure, h, list, note } from './dom.js'
import { gradingView, part } from './grading-view.js'

export function trialView(details: TrialDetails, prompt: string | undefined): Child {
  const { record, folder, timeline } = details
  return [
    figures(record),
    gradingView(record),
    record.conduct && !record.hunt && part('Evidence', conductView(record.conduct, record.context)),
    part(
      'Prompt',
      prompt === undefined
        ? note('No prompt was stored.')
        : disclosure('What the agent was given', () => h('pre', {}, prompt)),
    ),
    part('Final answer', record.finalAnswer ? h('pre', {}, record.finalAnswer) : note('The agent gave none.')),
    part('Changes', changes(details)),
    part(
      'Tool timeline',
      timeline.length > 0 ? h('ol', { class: 'timeline' }, timeline.map(stepView)) : note('No events were recorded.'),
    ),
    part('Tokens', usage(record)),
    folder !== null && note('The whole texts and the transcript are in ', h('code', {}, folder), '.'),
  ]
}

function pairs(entries: [string, Child][]): HTMLElement {
  return h(
    'dl',
    {},
    entries.map(([name, value]) => value && h('div', {}, h('dt', {}, name), h('dd', {}, value))),
  )
}

function figures(record: TrialDetails['record']): HTMLElement {
  const { result, score, timedOut, durationMs, tokenUsage, telemetry, solution, layer, sandbox } = record
  const atLeast = (value: number | null, format: (value: number) => string): string =>
    orUnknown(value, (known) => (tokenUsage.partial ? 'at least ' : '') + format(known))
  const marks = [
    badge(result, timedOut ? 'timeout' : resultOf(record)),
    layer !== 'real' && badge('blocked', 'calibration data'),
    sandbox === 'none' && badge('partial', 'unsealed'),
  ]
  return pairs([
    ['Score', points(score)],
    ['Result', marks],
    ['Time', telemetry || score !== null ? duration(durationMs) : 'n/a'],
    ['Tokens', atLeast(tokenUsage.totalTokens, tokens)],
    ['Cost', atLeast(tokenUsage.estimatedCostUsd, dollars)],
    ['Model', telemetry?.model],
    ['Solution played', solution],
  ])
}

function usage({ tokenUsage, tokenEfficiency, overall, failedAttempts }: TrialDetails['record']): Child {
  const exact = (amount: number | null): string => orUnknown(amount, (known) => known.toLocaleString('en'))
  const attempts = failedAttempts.map(
    ({ cause, message, durationMs, tokenUsage: { totalTokens } }) =>
      `Failed launch (${cause}) after ${duration(durationMs)}, tokens ${exact(totalTokens)}: ${message}`,
  )
  return [
    pairs([
      ['Input', exact(tokenUsage.inputTokens)],
      ['Cache R', exact(tokenUsage.cachedInputTokens)],
      ['Cache W', exact(tokenUsage.cacheCreationInputTokens)],
      ['Output', exact(tokenUsage.outputTokens)],
      ['Used', exact(tokenUsage.totalTokens)],
      ['Tok', points(tokenEfficiency)],
      ['Overall', points(overall)],
    ]),
    tokenUsage.source === 'fallback' && note('Used is a configured fallback figure, not a measured one.'),
    list(attempts),
  ]
}

function changes({ record: { changedFiles }, changedFileCount, diff }: TrialDetails): Child {
  if (changedFileCount === 0 && !diff) return note('No file was changed.')
  const more = changedFileCount - changedFiles.length
  return [
    h(
      'p',
      { class: 'files' },
      changedFiles.map((file) => h('code', {}, file)),
      more > 0 && `and ${more} more`,
    ),
    diff ? h('pre', { class: 'diff' }, diffLines(diff)) : note('No diff was stored.'),
  ]
}

function diffLines(diff: string): HTMLElement[] {
  const kinds: [RegExp, string][] = [
    [/^(--- (a\/|\/dev\/null)|\+\+\+ (b\/|\/dev\/null))/, 'file'],
    [/^@@/, 'hunk'],
    [/^\+/, 'added'],
    [/^-/, 'removed'],
  ]
  return diff
    .trimEnd()
    .split('\n')
    .map((line) => h('span', { class: kinds.find(([start]) => start.test(line))?.[1] }, `${line}\n`))
}

function stepView(step: Step): HTMLElement {
  if (step.type === 'gap') {
    const gap = h('li', { class: 'gap' }, `${step.steps} steps left out`)
    gap.style.counterIncrement = `step ${step.steps}`
    return gap
  }
  const label = (name: string): HTMLElement => h('b', {}, step.nested && 'sub-agent: ', name)
  const firstLine = step.text.trim().slice(0, 200)
  if (step.type !== 'tool') {
    const summary = [label(step.type), h('span', {}, firstLine)]
    return h(
      'li',
      { class: step.type },
      disclosure(summary, () => h('pre', {}, step.text)),
    )
  }
  const { name, kind, text, status, exitCode, output } = step
  const hasFailed = status === 'error' || status === 'denied'
  const outcome = exitCode ? `exit ${exitCode}` : (status ?? 'no result')
  const summary = [
    label(name),
    h('code', {}, firstLine),
    badge(hasFailed ? 'fail' : status === 'ok' ? 'pass' : 'unscored', outcome),
  ]
  const whole = (): Child => [note(kind), h('pre', {}, text), output && h('pre', {}, output)]
  return h('li', { class: 'tool' }, disclosure(summary, whole))
}
