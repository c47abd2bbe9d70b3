import { expect, test } from 'vitest'
import { measureCoverage } from '../../src/generate/coverage.js'
import { survey } from '../../src/generate/survey.js'
import { textOf } from '../../src/workspace/tree.js'
import { temporaryFolder } from '../support/project.js'
import { benchWith } from '../support/repository.js'

test('node:test: only a test that ran counts, and a killed process catches nothing', async () => {
  const { bench, tree } = await benchWith('node', {
    'mixed.test.js': `describe('a', () => { test('b', () => {}); test.skip('c'); test.todo('d', () => ok(false)) })`,
    'red.test.js': `describe('a', () => { test('b', () => ok(false, 'no')) })`,
    'exits.test.js': `process.exit(0)`,
    'killed.test.js': `process.kill(process.pid, 'SIGKILL')`,
  })
  const outcomes = await Promise.all([...tree.keys()].slice(1).map((file) => bench.run(tree, [file])))
  expect(outcomes).toMatchObject([
    { kind: 'passed', passed: 1, skipped: 2 },
    { kind: 'failed', failure: { title: 'a > b', file: 'red.test.js', message: 'no' } },
    { kind: 'empty' },
    { kind: 'crashed' },
  ])
})

test('a flaky test is left out and its neighbours stay, but a red one is refused', async () => {
  const counter = JSON.stringify(`${temporaryFolder()}/runs`)
  const { bench, tree } = await benchWith('node', {
    'a.test.js': `const fs = require('node:fs')
test('steady', () => {})
test('second run', () => { fs.appendFileSync(${counter}, '.'); ok(fs.statSync(${counter}).size !== 2) })`,
    'red.test.js': `test('never', () => ok(false))`,
  })
  const [suite] = await Promise.all([
    survey(bench, tree, ['a.test.js']),
    expect(survey(bench, tree, ['red.test.js'])).rejects.toThrow(/red.test.js: "never" failed.*--exclude/s),
  ])
  expect(suite.flaky).toEqual([{ file: 'a.test.js', title: 'second run' }])
  expect(textOf(suite.tree, 'a.test.js')).toMatch(/test\('steady', \(\) => \{\}\)\n$/)
})

test('coverage tells which test file runs which block, behind an index file', async () => {
  const { bench, tree } = await benchWith('node', {
    'index.js': `module.exports = { ...require('./one'), ...require('./two') }`,
    'one.js': `exports.one = () => 1`,
    'two.js': `exports.two = function () { 'use strict'; return this }; exports.unused = () => 0`,
    'a.test.js': `test('a', () => ok(require('./index').one()))`,
    'b.test.js': `const { one, two } = require('./index'); test('b', () => ok(!two() && one()))`,
  })
  const { blocks } = await measureCoverage(bench, tree, ['a.test.js', 'b.test.js'])
  expect(blocks).toMatchObject([
    { file: 'one.js', tests: ['a.test.js', 'b.test.js'] },
    { file: 'two.js', tests: ['b.test.js'] },
  ])
})

test('code that runs in a child process counts for the test that started it', async () => {
  const { bench, tree } = await benchWith('node', {
    'one.js': `exports.one = () => 1`,
    'cli.js': `require('./one').one()`,
    'a.test.js': `test('a', () => { require('node:child_process').execFileSync(process.execPath, ['cli.js']) })`,
    'b.test.js': `test('b', () => {})`,
    'c.test.js': `test('c', () => {})`,
  })
  const { blocks } = await measureCoverage(bench, tree, ['a.test.js', 'b.test.js', 'c.test.js'])
  expect(blocks).toMatchObject([{ file: 'one.js', tests: ['a.test.js'] }])
})
