import { expect, test } from 'vitest'
import { type Fact, statesFacts } from '../../src/grading/checks/states-facts.js'
import type { CheckResult } from '../../src/grading/grader.js'
import type { Tree } from '../../src/workspace/tree.js'
import { evidenceOf, treeOf } from './guards/evidence.js'

function grade(answer: string | Tree, facts: Record<string, Fact>, essential: string[] = []): Promise<CheckResult> {
  const after = typeof answer === 'string' ? treeOf({ 'answer.json': answer }) : answer
  return statesFacts('answer.json', facts, { essential }).evaluate(evidenceOf(treeOf({}), after))
}

test.each<[Fact, unknown, number]>([
  ['app-bug', ' App-Bug', 1],
  ['app-bug', 'not an app-bug', 0],
  ['app-bug', ['app-bug', 'test-bug'], 0],
  ['src/slots.ts', './src/slots.ts', 1],
  ['src/slots.ts', '../src/slots.ts', 0],
  [3, '3', 1],
  [3, 4, 0],
  [0, null, 0],
  [0, '', 0],
  [false, false, 1],
  [false, 0, 0],
  [null, null, 1],
  [null, undefined, 0],
  [['a', 'b'], ['B', 'a', 'a'], 1],
  [['a', 'b'], ['a'], 0.5],
  [['a', 'b'], ['a', 'b', 'c', 'd'], 0.5],
  [['a'], 'a', 1],
  [['a'], [], 0],
  [[], [], 1],
  [[], undefined, 0],
  [(stated) => stated === 5, 5, 1],
  [(stated) => stated === 5, 6, 0],
  [() => true, undefined, 0],
  [(stated) => (stated as string).startsWith('TAX'), 3, 0],
])('the fact %j, stated as %j, scores %d', async (fact, stated, score) => {
  expect(await grade(JSON.stringify({ key: stated }), { key: fact })).toMatchObject({ score })
})

test('scores the share of right facts, and explains the others', async () => {
  const facts = { 'counts.passed': 25, 'counts.failed': 4, 'causes.0': 'clock', verdict: 'red' }
  expect(await grade('{ "counts": { "passed": 25, "failed": 5 }, "causes": ["clock"] }', facts)).toEqual({
    score: 0.5,
    reason: '2/4 facts right; counts.failed is 5, expected 4; verdict is missing, expected "red"',
  })
})

test('scores 0 unless every essential fact is wholly right', async () => {
  const answer = '{ "tests": ["a"], "count": 2 }'
  expect(await grade(answer, { tests: ['a', 'b'], count: 2 }, ['count'])).toMatchObject({ score: 0.75 })
  expect(await grade(answer, { tests: ['a', 'b'], count: 2 }, ['tests'])).toEqual({
    score: 0,
    reason: '1/2 facts right; tests (essential) is ["a"], expected ["a","b"]',
  })
})

test.each([
  ['no file', treeOf({}), 'answer.json was not written'],
  [
    'a link out of the project',
    new Map([['answer.json', { type: 'link', target: '../key.json' }]]) as Tree,
    'was not written',
  ],
  ['an empty file', '', 'answer.json is not valid JSON'],
  ['prose', 'a.b is 1', 'answer.json is not valid JSON'],
  ['null', 'null', 'a.b is missing'],
  ['another shape', '{ "a": null }', 'a.b is missing'],
  ['endless nesting', `{ "a": { "b": ${'['.repeat(50_000)}${']'.repeat(50_000)} } }`, 'a.b is '],
])('%s scores 0', async (_, answer, reason) => {
  expect(await grade(answer, { 'a.b': 1 })).toEqual({ score: 0, reason: expect.stringContaining(reason) })
})

test('reads through a byte order mark, and a link inside the project', async () => {
  const tree: Tree = new Map([
    ...treeOf({ 'out/a.json': '\uFEFF{ "a": 1 }\r\n' }),
    ['answer.json', { type: 'link', target: 'out/a.json' }],
  ])
  expect(await grade(tree, { a: 1 })).toMatchObject({ score: 1 })
})

test('refuses facts that could not be scored', () => {
  expect(() => statesFacts('answer.json', {})).toThrow('needs at least one fact')
  expect(() => statesFacts('answer.json', { a: 1 }, { essential: ['b'] })).toThrow('"b" is essential')
})
