import { chmodSync, mkdirSync, rmSync, statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readWork, writeWork } from '../../src/store/work.js'
import { applyChanges, diffTrees } from '../../src/workspace/changes.js'
import { withoutEscapingLinks } from '../../src/workspace/links.js'
import { hashTree, overlay, readTree, TREE_LIMITS, textFile } from '../../src/workspace/tree.js'
import { temporaryFolder, writeFiles } from '../support/project.js'

test('changes are found by content, wherever git would not look', async () => {
  const dir = temporaryFolder({ same: 'a', touched: 'a', edited: 'a', gone: 'a', mode: 'a' })
  const before = await readTree(dir)
  const { atime, mtime } = statSync(`${dir}/edited`)
  writeFiles(dir, { touched: 'a', edited: 'b', '.gitignore': '*', 'nested/.git/HEAD': '', 'nested/file': '' })
  writeFiles(dir, { 'node_modules/x/index.js': '', 'test-results/.last-run.json': '', 'tests/coverage/a.spec.ts': '' })
  utimesSync(`${dir}/edited`, atime, mtime)
  rmSync(`${dir}/gone`)
  chmodSync(`${dir}/mode`, 0o755)
  symlinkSync(temporaryFolder({ outside: '' }), `${dir}/link`)

  expect(diffTrees(before, await readTree(dir)).map(({ kind, path }) => `${kind} ${path}`)).toEqual([
    'added .gitignore',
    'modified edited',
    'deleted gone',
    'added link',
    'modified mode',
    'added nested/file',
    'added tests/coverage/a.spec.ts',
  ])
})

test('a workspace past the size limit is refused without being read', async () => {
  const dir = temporaryFolder({ huge: '' })
  truncateSync(`${dir}/huge`, TREE_LIMITS.bytes + 1)
  await expect(readTree(dir)).rejects.toThrow('more than 256 MiB')
})

test('stored changes restore exactly what the agent left', async () => {
  const entry = fc.oneof(
    fc.record({
      type: fc.constant('file'),
      content: fc.uint8Array({ maxLength: 3 }).map(Buffer.from),
      executable: fc.boolean(),
    }),
    fc.record({ type: fc.constant('link'), target: fc.constantFrom('a', '../b', '/etc') }),
  )
  const file = fc
    .array(fc.constantFrom('a', 'b c', 'é'), { minLength: 1, maxLength: 3 })
    .map((names) => names.join('/'))
  const tree = fc.array(fc.tuple(file, entry)).map((entries) => overlay(...entries.map((each) => new Map([each]))))
  const runDir = temporaryFolder()
  let cases = 0
  const property = fc.asyncProperty(tree, tree, async (before, after) => {
    const caseId = `case-${++cases}`
    mkdirSync(`${runDir}/cases/${caseId}`, { recursive: true })
    const ending = { kind: 'exited', exitCode: 0 }
    await writeWork(runDir, caseId, {
      inputHash: '',
      sandbox: 'none',
      ending,
      durationMs: 0,
      warnings: [],
      changes: diffTrees(before, after),
    })
    expect(hashTree(applyChanges(before, (await readWork(runDir, caseId)).changes))).toBe(hashTree(after))
  })
  await fc.assert(property, { seed: 1, numRuns: 60 })
})

test('only links that stay in the workspace are kept', () => {
  const links = {
    'a/inside': '../file',
    absolute: '/etc',
    up: '../x',
    'a/root': '..',
    'via-root': 'a/root/../x',
    loop: 'loop',
  }
  const tree = new Map([
    ['file', textFile('')],
    ...Object.entries(links).map(([file, target]) => [file, { type: 'link', target }]),
  ])
  expect([...withoutEscapingLinks(tree).keys()]).toEqual(['file', 'a/inside', 'a/root'])
})
