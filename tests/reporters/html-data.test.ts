import { symlinkSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { overviewOf } from '../../reporters/html/overview.js'
import { packTrials } from '../../reporters/html/packs.js'
import { readTimeline } from '../../reporters/html/timeline.js'
import { trialsOf } from '../../src/store/report-schema.js'
import { caseFiles } from '../../src/store/run-folder.js'
import { temporaryFolder } from '../support/project.js'
import { reportOf } from '../support/records.js'

function pageOf(trials, options = {}) {
  const report = reportOf(trials, options)
  return overviewOf(report, trialsOf(report))
}

const scoring = (agent, scores, fields = {}) =>
  scores.map((score, at) => ({ agent, evalId: `e${at}`, score, ...fields }))
const high = [1, 0.9, 0.8, 1, 0.9, 0.8]
const alsoHigh = [0.8, 1, 0.9, 0.8, 1, 0.8]
const low = [0.1, 0.2, 0, 0.3, 0, 0.1]

describe('the headline', () => {
  test.for([
    [[...scoring('b', low), ...scoring('a', high)], 'a leads b, by more than chance explains'],
    [
      [...scoring('a', high), ...scoring('b', alsoHigh), ...scoring('c', low)],
      'No clear winner: the data cannot separate a from b',
    ],
    [[...scoring('a', [1]), ...scoring('b', [0])], 'No clear winner: the data cannot separate a from b'],
    [[...scoring('a', [1, 0.5]), ...scoring('b', [null, null])], 'a scores 75.0 on 2 evals'],
    [scoring('a', [null]), 'No trial has a score'],
  ])('%#: names a winner only when it leads all others', ([trials, headline]) => {
    expect(pageOf(trials).layers[0].headline).toBe(headline)
  })

  test('comes from the hunts when there is nothing else, and they keep their measures', () => {
    const labels = Object.fromEntries(high.map((_, at) => [`e${at}`, { mode: 'hunt' }]))
    const [layer] = pageOf([...scoring('b', low), ...scoring('a', high)], { labels }).layers
    expect(layer.headline).toBe('a ranks first in the hunts')
    expect(layer.measures.map(({ title }) => title)).toEqual(['Hunts: Measures'])
  })
})

test('marks shared ranks, and turns each difference to the agent that is ahead', () => {
  const [layer] = pageOf([...scoring('c', low), ...scoring('a', high), ...scoring('b', alsoHigh)]).layers
  expect(layer.leagues[0].standings.map(({ rank, label }) => `${rank} ${label}`)).toEqual(['=1 a', '=1 b', '3 c'])
  expect(layer.differences.map(({ label, color, ci95 }) => [label, color, ci95[0] > 0])).toEqual([
    ['a − c', 0, true],
    ['b − c', 1, true],
    ['a − b', undefined, false],
  ])
})

test('a layer holds nothing of the other one', () => {
  const proxy = { layer: 'deterministic-proxy' }
  const { layers } = pageOf([
    ...[...scoring('proxy-1', high, proxy), ...scoring('proxy-2', low, proxy)],
    ...[...scoring('vendor-1', high), ...scoring('vendor-2', low)],
  ])
  const named = (layer) => [...new Set(JSON.stringify(layer).match(/(proxy|vendor)-\d/g))]
  expect(layers.map(named)).toEqual([
    ['vendor-1', 'vendor-2'],
    ['proxy-1', 'proxy-2'],
  ])
})

describe('quality against cost', () => {
  test('leaves an unknown cost out, and names one that is known in part', () => {
    const [cost] = pageOf([
      ...scoring('dear', [0.9], { costUsd: 2 }),
      ...scoring('cheap', [0.5], { costUsd: 0.5 }),
      { agent: 'cheap', evalId: 'e1', score: 0.5 },
      ...scoring('poor', [0.4], { costUsd: 1 }),
      ...scoring('silent', [1]),
    ]).layers[0].leagues[0].tradeOffs
    expect(cost.points.map(({ label }) => label)).toEqual(['cheap', 'poor', 'dear'])
    expect(cost.summary).toBe(
      'On the frontier: cheap (50.0 for $0.50), dear (90.0 for $2.00). Behind it: poor (40.0 for $1.00). Cost not fully known: cheap. Cost unknown, so not shown: silent.',
    )
  })

  test('starts with the first measure that can compare two agents', () => {
    const measures = (a, b) =>
      pageOf([...scoring('a', [1], a), ...scoring('b', [0], b)]).layers[0].leagues[0].tradeOffs.map(
        (each) => each.measure,
      )
    expect(measures({ tokens: 5, costUsd: 1 }, { tokens: 9 })).toEqual(['Tokens', 'Time', 'Cost'])
    expect(measures({}, {})).toEqual(['Time'])
  })

  test('has a frontier that rises with cost, and that covers every other agent', () => {
    const agent = fc.record({ score: fc.constantFrom(0, 0.5, 1), costUsd: fc.integer({ min: 0, max: 3 }) })
    const property = fc.property(fc.array(agent, { minLength: 1, maxLength: 5 }), (agents) => {
      const page = pageOf(agents.map((each, at) => ({ ...each, agent: `a${at}` })))
      const { points } = page.layers[0].leagues[0].tradeOffs[0]
      const frontier = points.filter(({ isOnFrontier }) => isOnFrontier)
      for (const [at, point] of frontier.slice(1).entries())
        expect(Math.sign(point.mean - frontier[at].mean)).toBe(Math.sign(point.amount - frontier[at].amount))
      for (const { mean, amount } of points)
        expect(frontier.some((point) => point.mean >= mean && point.amount <= amount)).toBe(true)
    })
    fc.assert(property, { seed: 1, numRuns: 40 })
  })
})

test('gives trials of the same title links of their own', () => {
  expect(pageOf([{}, {}]).trials.map(({ title }) => title)).toEqual(['one/bot/r1', 'one/bot/r1~2'])
})

test('packs each prompt once, finds files where it is told, follows no link, and says what it cut', async () => {
  const prompt = { 'cases/case-007/prompt.md': 'The task.' }
  const runs = {
    a: temporaryFolder({ ...prompt, 'cases/case-007/changes.diff': '+'.repeat(120_010) }),
    b: temporaryFolder(prompt),
  }
  symlinkSync(`${runs.a}/cases/case-007/changes.diff`, `${runs.b}/cases/case-007/changes.diff`)
  const report = reportOf([{ agent: 'a' }, { agent: 'b', reason: 'x'.repeat(4005) }, { agent: 'c' }])
  const [packed] = await packTrials(trialsOf(report), ({ agent }) => runs[agent] && caseFiles(runs[agent], 'case-007'))
  const { prompts, trials } = JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString())
  expect(prompts).toEqual(['The task.'])
  expect(trials.map((trial) => trial.prompt)).toEqual([0, 0, null])
  expect(trials.map(({ diff }) => diff?.slice(119_999))).toEqual(['+… [10 characters left out]', undefined, undefined])
  expect(trials[1].record.reason).toMatch(/x… \[5 characters left out]$/)
})

test('a long timeline keeps its start, its end and the end of each output', async () => {
  const events = Array.from({ length: 1000 }, (_, id) => [
    { type: 'tool-call', id: `${id}`, name: 'sh', kind: 'shell', input: {}, command: `step ${id}` },
    { type: 'tool-result', id: `${id}`, status: 'error', exitCode: 1, output: `${'.'.repeat(500)}failed` },
  ])
  const dir = temporaryFolder({ events: [...events.flat().map((event) => JSON.stringify(event)), '{"cut'].join('\n') })
  const steps = await readTimeline(`${dir}/events`, 1200)
  expect(steps.map((step) => step.text ?? step.steps)).toEqual([
    ...['step 0', 'step 1', 'step 2', 'step 3', 'step 4', 990],
    ...['step 995', 'step 996', 'step 997', 'step 998', 'step 999'],
  ])
  expect(steps.at(-1)).toMatchObject({
    exitCode: 1,
    output: expect.stringMatching(/\[394 characters left out].*failed$/),
  })
})
