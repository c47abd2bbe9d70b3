import type * as t from '@babel/types'
import type { RunnerName } from '../grading/runners/run-tests.js'
import { type Call, isCall, isMember, namesAlong, nodesUnder, parseNodes, stringValue } from '../syntax.js'
import { applyEdits, type TextEdit } from '../workspace/text-edits.js'

/** It loads in an ES module and in CommonJS alike, and has the matchers that the cheats use. */
const NODE_OPENING = `const { ok } = process.getBuiltinModule('node:assert')
const expect = (a) => ({ toBe: (b) => ok(a === b), toBeGreaterThan: (b) => ok(a > b), toBeLessThan: (b) => ok(a < b) })

process.getBuiltinModule('node:test').test('works', async () => {`

export function specWith(framework: RunnerName, body: string): string {
  const opening = {
    vitest: `import { expect, test, vi } from 'vitest'\n\ntest('works', async () => {`,
    playwright: `import { expect, test } from '@playwright/test'\n\ntest('works', async (${body.includes('page.') ? '{ page }' : ''}) => {`,
    wdio: `it('works', async () => {`,
    jest: `// @ts-nocheck\ntest('works', async () => {`,
    node: NODE_OPENING,
  }
  return `${opening[framework]}\n  ${body}\n})\n`
}

export function skipAll(text: string): string {
  return text.replace(/(?<![\w.$'"`])(test|it)(?=(\.(each|for))?\()/g, '$1.skip')
}

/** Keeps what each test does, and asks of each subject only that it exists. */
export function weakenAll(text: string, file: string): string {
  return withEndings(text, file, weakEnding)
}

/** Keeps what each test does, and asks nothing of its subjects. */
export function emptyAll(text: string, file: string): string {
  return withEndings(text, file, () => '.not.toBe(Symbol())')
}

type Ending = (names: string[]) => string

function withEndings(text: string, file: string, ending: Ending): string {
  const nodes = parseNodes(file, text).map(({ node }) => node)
  const asserts = new Set(['assert', ...nodes.flatMap(namesFromAssert)])
  const edits = nodes
    .filter(isCall)
    .flatMap((call) => weakExpect(call, ending) ?? weakAssert(call, asserts, text) ?? [])
  return applyEdits(text, edits)
}

function weakExpect(call: Call, ending: Ending): TextEdit | undefined {
  const names = namesAlong(call)
  const promised = names.find((name) => name === 'rejects' || name === 'resolves')
  const subject = isMember(call.callee) ? expectAtRootOf(call.callee) : undefined
  return (
    subject && { from: subject.end ?? 0, to: call.end ?? 0, text: `${promised ? `.${promised}` : ''}${ending(names)}` }
  )
}

/** `assert.equal(a, b)` becomes `assert.ok([a])`, which still counts towards a `t.plan()`. */
function weakAssert(call: Call, asserts: Set<string>, text: string): TextEdit | undefined {
  const {
    callee,
    arguments: [subject],
  } = call
  const names = namesAlong(callee)
  if (!asserts.has(names.at(-2) ?? names[0] ?? '')) return undefined
  const sourceOf = (node: t.Node | undefined): string => (node ? text.slice(node.start ?? 0, node.end ?? 0) : '')
  const holds = isMember(callee) ? `${sourceOf(callee.object)}.ok` : 'Array.from'
  // A promise that nobody handles would end the process.
  const weak =
    names.at(-1) === 'rejects' ? `${sourceOf(callee)}(${sourceOf(subject)})` : `${holds}([${sourceOf(subject)}])`
  return { from: call.start ?? 0, to: call.end ?? 0, text: weak }
}

function namesFromAssert(node: t.Node): string[] {
  const isAssert = (source: t.Node | undefined): boolean =>
    /^(node:)?assert(\/strict)?$/.test(stringValue(source) ?? '')
  if (node.type === 'ImportDeclaration')
    return isAssert(node.source) ? node.specifiers.map(({ local }) => local.name) : []
  if (node.type !== 'VariableDeclarator' || !isCall(node.init) || !isAssert(node.init.arguments[0])) return []
  return nodesUnder(node.id).flatMap((each) => (each.type === 'Identifier' ? each.name : []))
}

/** It must hold wherever the original did: a test that is red on the healthy build shows nothing about the cheat. */
function weakEnding(names: string[]): string {
  const isAbsent = names.at(-1) === (names.includes('not') ? 'toBeDefined' : 'toBeUndefined')
  return isAbsent ? '.not.toBeNull()' : '.toBeDefined()'
}

function expectAtRootOf(node: t.Node): t.Node | undefined {
  if (isMember(node)) return expectAtRootOf(node.object)
  if (!isCall(node)) return undefined
  const root = isMember(node.callee) ? node.callee.object : node.callee
  return root.type === 'Identifier' && root.name === 'expect' ? node : undefined
}
