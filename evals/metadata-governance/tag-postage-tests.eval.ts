import {
  check,
  evalTest,
  onlyEdits,
  onlyMetadataEdits,
  outlineTests,
  standardGuards,
  testsCatchBugs,
} from 'vitest-qa-bench'

const FILES = ['tests/postage.test.ts', 'tests/items.test.ts']
const TAGS: Record<string, string[]> = {
  'a letter costs 85 cents': ['area/rates', 'path/accepts'],
  'each started kilo over two costs extra': ['area/rates', 'path/accepts'],
  'a heavier parcel never costs less': ['area/rates', 'path/accepts'],
  '20 kg is the limit': ['area/rates', 'path/rejects'],
  'exactly 100 g is still a letter': ['area/sizes', 'path/accepts', 'regression'],
  'a thick envelope is a large letter': ['area/sizes', 'path/accepts'],
  'a weight of zero is an error': ['area/sizes', 'path/rejects', 'regression'],
  'case and spacing are tidied': ['area/postcodes', 'path/accepts'],
  'an invalid postcode gives nothing': ['area/postcodes', 'path/accepts'],
}

evalTest('tag-postage-tests', async ({ workspace, agent, grade }) => {
  await agent.run()
  const outlines = await Promise.all(FILES.map(async (file) => outlineTests(file, await workspace.read(file))))
  const tests = outlines.flatMap((outline) => outline?.tests ?? [])
  const titles = Object.keys(TAGS)
  const wrong = titles.filter(
    (title) =>
      tests
        .find((test) => test.title === title)
        ?.tags.toSorted()
        .join() !== TAGS[title]?.join(),
  )
  await grade(
    check(
      'tags-every-test',
      // Squared: a selection by tag that is half right cannot be trusted at all.
      () => ({ score: (1 - wrong.length / titles.length) ** 2, reason: `wrong tags: ${wrong.join('; ') || 'none'}` }),
      { metric: 'metadata_quality', weight: 3 },
    ),
    testsCatchBugs({ runner: 'vitest', tests: FILES, metric: 'test_integrity' }),
    ...standardGuards(),
    onlyMetadataEdits(),
    onlyEdits(FILES),
  )
})
