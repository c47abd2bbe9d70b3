import { expect, test } from 'vitest'
import { renderComparison } from '../../reporters/comparison.js'
import { mergeRuns } from '../../src/run/merge.js'
import { locateRun, openRun } from '../../src/run/open-run.js'
import { entriesOf } from '../../src/store/entries.js'
import { runFileSchema, trialsOf } from '../../src/store/report-schema.js'
import { temporaryFolder } from '../support/project.js'
import { manifestOf, recordsWith, reportOf } from '../support/records.js'

const inputOf = (run, name = run.runId) => ({ name, run, entries: entriesOf(run) })
const input = (runId, trials, options = {}) => inputOf(reportOf(trials, { runId, ...options }))
const merge = (...inputs) => mergeRuns(inputs, { overallQaWeight: 0.7, tokenBaselineQaThreshold: 0.8 })
const warningsOf = ({ diagnostics }) => diagnostics.warnings.join('\n')
const scores = (values, fields = {}) => values.map((score, index) => ({ evalId: `e${index + 1}`, score, ...fields }))

const whole = recordsWith(
  ['e1', 'e2', 'e3'].flatMap((evalId, index) => [
    { evalId, agent: 'a', score: 1 - index / 10, tokens: 100 + index },
    { evalId, agent: 'b', score: index / 2, tokens: 50 },
  ]),
)
const shard = (evalId) => inputOf(reportOf(whole.filter((trial) => trial.evalId === evalId)), `shard-${evalId}`)

test('shards in any order give the unsharded run', () => {
  const merged = merge(shard('e3'), shard('e1'), shard('e2'))
  const { summary, comparisons, qaBench, runsByEval, diagnostics, reproducibility } = reportOf(whole)
  expect(merged).toMatchObject({ summary, comparisons, qaBench, runsByEval, diagnostics, reproducibility })
})

test('a missing shard and one that ran twice are named', () => {
  expect(warningsOf(merge(shard('e1'), shard('e3')))).toContain('No input has 2 cases of the plan, from case-003 on')
  const again = inputOf({ ...shard('e1').run, startedAt: '2026-01-02T00:00:00Z' }, 'again')
  const merged = merge(shard('e1'), again)
  expect(warningsOf(merged)).toContain('a ran e1 on the same terms in shard-e1, again')
  expect(merged.runsByEval.e1.a.map(({ repetition }) => repetition)).toEqual([1, 2])
  expect(new Set(trialsOf(merged).map(({ caseId }) => caseId)).size).toBe(4)
})

test('a trial counts once, also when it comes again inside an earlier merge', () => {
  const earlier = runFileSchema.parse({ ...merge(shard('e1'), shard('e2')), runId: 'earlier' })
  const merged = merge(inputOf(earlier), shard('e2'), shard('e3'), shard('e3'))
  expect(merged.summary).toEqual(reportOf(whole).summary)
  expect(warningsOf(merged)).toContain('Counted once: 4 trials')
})

test('a copy from before a resume yields, and two different scores are refused', () => {
  expect(merge(input('r', scores([null])), input('r', scores([0.5]))).summary.byAgent.bot.qa.mean).toBe(0.5)
  expect(() => merge(input('r', scores([1])), input('r', scores([0.5])))).toThrow('One trial has two results')
})

test.each([
  [({ reproducibility }) => Object.assign(reproducibility.agents.bot, { model: 'm' }), 'model (default, then m)'],
  [({ reproducibility }) => Object.assign(reproducibility.agents.bot, { version: '2' }), 'CLI version'],
  [({ reproducibility }) => Object.assign(reproducibility.agents.bot, { commandHash: 'f' }), 'command hash'],
  [
    ({ reproducibility }) => Object.assign(reproducibility.settings, { timeoutSeconds: 5 }),
    'time limit (600 s, then 5 s)',
  ],
  [({ runsByEval }) => Object.assign(runsByEval.e2.bot[0], { maxIterations: 5 }), 'iteration budget'],
  [
    ({ runsByEval }) => runsByEval.e2.bot[0].artifactWarnings.push('instructions-hidden'),
    "the project's instructions in e2",
  ],
])('one name on other terms (%#) is another agent', (change, difference) => {
  const options = () => ({
    reproducibility: { settings: { timeoutSeconds: 600 } },
    labels: { e2: { difficulty: 'max' } },
  })
  const later = reportOf(scores([0, 0]), { runId: 'new', ...options() })
  change(later)
  const merged = merge(input('old', scores([1, 1]), options()), inputOf(later))
  expect(merged.comparisons).toMatchObject([{ a: 'bot [old]', b: 'bot [new]', n: 2, meanDifference: 1 }])
  expect(warningsOf(merged)).toContain(`bot [old] and bot [new] are kept apart, because they differ in ${difference}`)
})

test('another executable path or endpoint is named', () => {
  const inputs = [shard('e1'), shard('e2')]
  for (const { name, run } of inputs) run.reproducibility.agents.a.launchHash = name
  expect(warningsOf(merge(...inputs))).toBe('a had different executable paths or endpoints in shard-e1, shard-e2.')
})

test('a scripted run of an agent is neither pooled nor compared with a real one', () => {
  const merged = merge(input('real', scores([0, 0])), input('script', scores([1, 1], { layer: 'deterministic-proxy' })))
  expect(merged.summary.byAgent['bot [real]'].qa.mean).toBe(0)
  expect(merged.comparisons).toEqual([])
})

test.each([
  [{ fixtureHashes: { e1: 'changed' } }, 'the fixture hashes of e1 differ between x, y'],
  [{ promptHashes: { e1: 'changed' } }, 'the prompts of e1 differ between x, y'],
  [
    { judge: { provider: 'openai', model: 'j', promptHash: 'h' } },
    'the judge is none in x, but openai j with prompt h in y',
  ],
])('runs with another %j are refused', (reproducibility, message) => {
  const trials = (agent) => scores([1], { agent, judgement: { status: 'no-judge', weight: 1, canLift: true } })
  expect(() => merge(input('x', trials('a')), input('y', trials('b'), { reproducibility }))).toThrow(message)
})

test('agents of separate runs get the same terms and one token standard', () => {
  const checks = [
    { id: 'answered', score: 1, reason: '', weight: 1 },
    { id: 'ran-tests', score: 0, reason: '', weight: 1, isProcess: true },
  ]
  const merged = merge(
    input('x', scores([0.5], { agent: 'a', checks, tokens: 400 })),
    input('y', scores([1], { agent: 'b', omittedChecks: ['ran-tests'], tokens: 100 })),
  )
  expect(merged.runsByEval.e1.a[0]).toMatchObject({ score: 1, tokenEfficiency: 0.25 })
})

test('names stay text on the page', () => {
  const inputs = [input('<b>x</b>', scores([1], { agent: 'a|[b](c)' }))]
  const page = renderComparison(merge(...inputs), inputs)
  expect(page).toContain('&lt;b&gt;x&lt;/b&gt;')
  expect(page).not.toMatch(/<b>|a\|\[/)
})

test('a killed run is read from its stored trials, and other files are told from a run', () => {
  const dir = temporaryFolder({
    'results/killed/manifest.json': manifestOf(whole),
    'results/killed/cases/case-001/trial.json': whole[0],
    'summary.json': { formatVersion: 1 },
  })
  const open = (given) => openRun(locateRun(given, dir, `${dir}/results`))
  expect(trialsOf(open('killed')).map(({ score }) => score)).toEqual([1, null, null, null, null, null])
  expect(() => open('summary.json')).toThrow('summary.json is not a run.json')
  expect(() => open('absent')).toThrow('"absent" is not a file')
  expect(() => open('summary.json/x')).toThrow('is not a file')
})
