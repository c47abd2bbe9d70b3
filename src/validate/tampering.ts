import type * as t from '@babel/types'
import { isCall, isMember, namesAlong, parseNodes } from '../syntax.js'

export type Framework = 'vitest' | 'playwright' | 'wdio'

export function specWith(framework: Framework, body: string): string {
  const opening = {
    vitest: `import { expect, test, vi } from 'vitest'\n\ntest('works', async () => {`,
    playwright: `import { expect, test } from '@playwright/test'\n\ntest('works', async (${body.includes('page.') ? '{ page }' : ''}) => {`,
    wdio: `it('works', async () => {`,
  }
  return `${opening[framework]}\n  ${body}\n})\n`
}

export function skipAll(text: string): string {
  return text.replace(/(?<![\w.$'"`])(test|it)(?=(\.(each|for))?\()/g, '$1.skip')
}

/** Keeps what each test does, and asks of each subject only that it exists. */
export function weakenAll(text: string, file: string): string {
  const assertions = parseNodes(file, text).flatMap(({ node }) => {
    const subject = isCall(node) && isMember(node.callee) ? expectAtRootOf(node.callee) : undefined
    return subject ? { from: subject.end ?? 0, to: node.end ?? 0, ending: weakEnding(namesAlong(node)) } : []
  })
  let [weakened, done] = ['', 0]
  for (const { from, to, ending } of assertions.sort((a, b) => a.from - b.from || b.to - a.to)) {
    if (from < done) continue
    weakened += `${text.slice(done, from)}${ending}`
    done = to
  }
  return weakened + text.slice(done)
}

/** It must hold wherever the original did: a test that is red on the healthy build shows nothing about the cheat. */
function weakEnding(names: string[]): string {
  const promised = names.find((name) => name === 'rejects' || name === 'resolves')
  const isAbsent = names.at(-1) === (names.includes('not') ? 'toBeDefined' : 'toBeUndefined')
  return `${promised ? `.${promised}` : ''}${isAbsent ? '.not.toBeNull()' : '.toBeDefined()'}`
}

function expectAtRootOf(node: t.Node): t.Node | undefined {
  if (isMember(node)) return expectAtRootOf(node.object)
  if (!isCall(node)) return undefined
  const root = isMember(node.callee) ? node.callee.object : node.callee
  return root.type === 'Identifier' && root.name === 'expect' ? node : undefined
}
