// Measures the default context provider on every eval that names its relevant files.
import { readFileSync } from 'node:fs'
import { loadCatalog } from '../src/catalog/catalog.js'
import type { Fixture } from '../src/catalog/fixture.js'
import { checkContextKey, contextKeyOf, referenceEditsOf, retrievalScores } from '../src/context/key.js'
import { fetchPack, requestFor } from '../src/context/pack.js'
import { searchProvider } from '../src/context/search/provider.js'
import { matcherOf } from '../src/grading/test-files.js'
import { layoutOf, packageRoot } from '../src/paths.js'
import type { ContextPack } from '../src/store/context-schema.js'
import { decode } from '../src/text.js'
import { startingTree } from '../src/workspace/provision.js'
import { describeEach, figure, metricsTable, publish } from './output.js'

const LARGE_FROM_FILES = 40

const METRICS = [
  ...['recallAt8', 'fileNameRecallAt8', 'bestPossibleRecallAt8', 'recallAtK', 'precisionAtK'],
  ...['referenceInsideBoundary', 'workspaceInsideBoundary'],
] as const

interface Sample {
  evalId: string
  files: number
  relevantFiles: string[]
  pack: ContextPack
  metrics: Record<(typeof METRICS)[number], number>
}

const provider = searchProvider()

async function measure(fixture: Fixture): Promise<Sample> {
  const tree = await startingTree(fixture)
  checkContextKey(fixture, tree)
  const { relevantFiles } = contextKeyOf(fixture)
  const request = requestFor({ ...fixture, log: fixture.logFile && decode(readFileSync(fixture.logFile)) }, tree)
  const paths = [...request.files.keys()]
  const scoresOf = ({ selected, k }: ContextPack): ReturnType<typeof retrievalScores> =>
    retrievalScores(
      selected.map(({ path }) => path),
      relevantFiles,
      k,
    )
  const pack = await fetchPack(provider, request)
  // The baseline is the same search, shown the names of the files and none of their text.
  const namesOnly = new Map(paths.map((file) => [file, '']))
  const isInside = pack.editBoundary.length > 0 ? matcherOf(pack.editBoundary) : (): boolean => true
  const shareInside = (files: string[]): number => files.filter(isInside).length / files.length
  return {
    ...{ evalId: fixture.evalId, files: paths.length, relevantFiles, pack },
    metrics: {
      recallAt8: scoresOf(await fetchPack(provider, { ...request, k: 8 })).recall,
      fileNameRecallAt8: scoresOf(await fetchPack(provider, { ...request, k: 8, files: namesOnly })).recall,
      bestPossibleRecallAt8: Math.min(1, 8 / relevantFiles.length),
      recallAtK: scoresOf(pack).recall,
      precisionAtK: scoresOf(pack).precision,
      referenceInsideBoundary: shareInside(await referenceEditsOf(fixture)),
      workspaceInsideBoundary: shareInside(paths),
    },
  }
}

const samples: Sample[] = []
for (const entry of loadCatalog(layoutOf(packageRoot)).entries) {
  if (entry.kind === 'broken') throw new Error(entry.problem)
  if (contextKeyOf(entry.fixture).relevantFiles.length > 0) samples.push(await measure(entry.fixture))
}
const summaryOf = (some: Sample[]): ReturnType<typeof describeEach> =>
  describeEach(
    some.map(({ metrics }) => metrics),
    METRICS,
  )
const [all, large] = [summaryOf(samples), summaryOf(samples.filter(({ files }) => files >= LARGE_FROM_FILES))]
const rows = samples.map(({ evalId, files, metrics }) => [
  evalId,
  String(files),
  ...METRICS.map((name) => figure(metrics[name])),
])

await publish(
  'retrieval',
  { provider: provider.name, metrics: { all, large }, samples },
  [metricsTable('Every eval', all), metricsTable(`Workspaces of ${LARGE_FROM_FILES} files or more`, large)],
  [{ title: 'By eval', rows: [['Eval', 'Files', ...METRICS], ...rows] }],
)
if ((all.recallAt8?.mean ?? 0) <= (all.fileNameRecallAt8?.mean ?? 0)) {
  console.error('The provider does no better than the names of the files alone.')
  process.exitCode = 1
}
