import fc from 'fast-check'
import { expect, test } from 'vitest'
import { contextHintsSchema } from '../../src/catalog/context-hints.js'
import { withInstructions, withoutInstructions } from '../../src/context/instructions.js'
import { retrievalScores } from '../../src/context/key.js'
import { nameInMode, splitMode } from '../../src/context/modes.js'
import { fetchPack, requestFor } from '../../src/context/pack.js'
import { searchProvider } from '../../src/context/search/provider.js'
import { packText } from '../../src/context/wording.js'
import { textFile, textOf } from '../../src/workspace/tree.js'

const treeOf = (files) => new Map(Object.entries(files).map(([file, text]) => [file, textFile(text)]))

const SHOP = treeOf({
  'package.json': '{ "scripts": { "test": "vitest run", "lint": "biome ci" } }',
  'docs/rules.md': '# Rules\n\nA coupon is taken off before shipping.\n',
  'src/a.ts': `import { round } from './b.js'\nexport function applyVoucher(total) { return round(total) }`,
  'src/b.ts': 'export const round = Math.round',
  'src/c.ts': 'export const banner = "Welcome"',
  'legacy/coupon.ts': 'export const coupon = "the coupon of the old shop"',
  'logs/run-1.log': 'coupon refused',
  'logs/run-2.log': 'coupon refused',
})

function packFor(hints = {}, provider = searchProvider(), mode = 'fix') {
  const task = 'A coupon gives the wrong sum in applyVoucher. Fix it, and write diagnosis.json.'
  return fetchPack(provider, requestFor({ task, mode, contextHints: contextHintsSchema.parse(hints) }, SHOP))
}

const byPath = (files) => Object.fromEntries(files.map(({ path, ...rest }) => [path, rest]))

test('files are selected by their words, symbols and imports, and each score is the sum of its parts', async () => {
  const pack = await packFor()

  expect(byPath(pack.selected)).toMatchObject({
    'src/a.ts': { breakdown: { symbols: expect.any(Number) } },
    'src/b.ts': { breakdown: { imports: expect.any(Number) } },
    'docs/rules.md': { breakdown: { text: expect.any(Number) } },
  })
  expect(byPath(pack.rejected)).toMatchObject({
    'src/c.ts': { reason: 'nothing ties it to the task' },
    'logs/run-2.log': { reason: expect.stringContaining('series') },
  })
  for (const { score, breakdown } of pack.selected)
    expect(Object.values(breakdown).reduce((a, b) => a + b)).toBeCloseTo(score)
  expect(pack.commands).toEqual(['npm test', 'npm run lint'])
  expect(pack.editBoundary).toEqual(expect.arrayContaining(['diagnosis.json', 'src/**']))
})

test('a negative example is rejected, and a file of a past regression is selected', async () => {
  const pack = await packFor({
    negativeExamples: ['.\\legacy\\**'],
    regressions: [{ summary: 'The wrong sum was shown', files: ['src/c.ts'] }],
  })

  expect(byPath(pack.rejected)['legacy/coupon.ts'].reason).toBe('it is a negative example')
  expect(byPath(pack.selected)['src/c.ts'].breakdown).toHaveProperty('regressions')
})

test('K follows the type of the task', async () => {
  const packs = [
    packFor(),
    packFor({}, undefined, 'build'),
    packFor({ taskType: 'Refactor' }),
    packFor({}, undefined, 'plan'),
  ]

  expect((await Promise.all(packs)).map(({ k }) => k)).toEqual([6, 8, 10, 8])
})

test('the index is cached until a file changes', async () => {
  const provider = searchProvider()
  const cacheOn = async (tree) => (await fetchPack(provider, requestFor({ task: 'coupon', mode: 'fix' }, tree))).cache
  const edited = new Map([...SHOP, ['src/c.ts', textFile('other')]])

  expect([await cacheOn(SHOP), await cacheOn(SHOP), await cacheOn(edited)]).toEqual(['miss', 'hit', 'miss'])
})

test('a user’s provider is held to K, and named when its answer is wrong', async () => {
  const answering = (provide) => packFor({}, { name: 'mine', provide })
  const everything = ({ files }) => ({ selected: [...files.keys()].map((path) => ({ path })) })

  expect((await answering(everything)).selected).toHaveLength(6)
  await expect(answering(() => ({ selected: [{ path: '../key/a' }] }))).rejects.toThrow('"mine" selected "../key/a"')
  await expect(answering(() => ({ files: [] }))).rejects.toThrow('"mine" gave no pack: "selected"')
  await expect(answering(() => JSON.parse('{'))).rejects.toThrow('"mine" threw')
})

test('any task and any files give a pack that can be worded', async () => {
  const name = fc.constantFrom('a.ts', 'b/c.md', 'package.json', '[id].tsx', 'tests/x (1).test.js', '__proto__')
  const text = fc.string({
    unit: fc.constantFrom('import "./a"', '```', 'é', ' ', '\n', 'b/c.md', '*', '{', 'npm run x', 'constructor'),
  })
  await fc.assert(
    fc.asyncProperty(text, fc.array(fc.tuple(name, text)), async (task, files) => {
      const request = requestFor({ task, mode: 'fix' }, new Map(files.map(([file, each]) => [file, textFile(each)])))
      const pack = await fetchPack(searchProvider(), request)
      expect(pack.selected.length + pack.rejected.length).toBe(request.files.size)
      for (const { path } of pack.selected) expect(packText(pack, request.files)).toContain(path)
    }),
    { seed: 1 },
  )
})

test('a glob counts once in recall, and precision is over K', () => {
  const scores = retrievalScores(['logs/1.log', 'logs/2.log', 'x.ts'], ['logs/*.log', 'a.ts'], 4)

  expect(scores).toEqual({ recall: 0.5, precision: 0.5 })
})

test('instructions are the project’s own under any name, or else are generated from its scripts and layout', () => {
  const own = new Map([...SHOP, ['AGENTS.md', textFile('Ours')], ['src/CLAUDE.md', textFile('Nested')]])

  expect(textOf(withInstructions(own, 'GEMINI.md'), 'GEMINI.md')).toBe('Ours')
  expect(withInstructions(own, 'AGENTS.md')).toBe(own)
  expect(withoutInstructions(new Map([...own, ['RULES.md', textFile('Mine')]]), 'RULES.md')).toEqual(SHOP)
  const linked = new Map([...own, ['CLAUDE.md', { type: 'link', target: 'AGENTS.md' }]])
  expect(withInstructions(linked, 'CLAUDE.md')).toBe(linked)
  expect(textOf(withInstructions(SHOP, 'CLAUDE.md'), 'CLAUDE.md')).toMatch(
    /`npm run lint` runs `biome ci`.*`src\/`: 3 files.*`docs\/rules.md`: Rules/s,
  )
})

test('a mode is told from an @ in the name of a model', () => {
  expect(splitMode('claude:sonnet@2026')).toMatchObject({ agent: 'claude:sonnet@2026', mode: 'no-context' })
  expect(splitMode(`${nameInMode('claude:sonnet@2026', 'agents-md')} [monday]`)).toMatchObject({
    agent: 'claude:sonnet@2026 [monday]',
    mode: 'agents-md',
  })
})
