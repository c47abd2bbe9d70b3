// Plays six scenarios through the real provider, policy, test runner and ledger.
import path from 'node:path'
import { contextHintsSchema } from '../src/catalog/context-hints.js'
import { loadConfig } from '../src/config/load.js'
import { decisionOn, entriesOn, standingOf } from '../src/context/evidence.js'
import { retrievalScores } from '../src/context/key.js'
import { doubtsAbout, fetchPack, requestFor, staleFilesIn } from '../src/context/pack.js'
import { inspectWork, type VisibleTests } from '../src/context/policy.js'
import { searchProvider } from '../src/context/search/provider.js'
import { runVisibleTests } from '../src/context/visible-tests.js'
import { packText } from '../src/context/wording.js'
import { packageRoot } from '../src/paths.js'
import { inspectHost } from '../src/sandbox/inspect-host.js'
import { createScratch } from '../src/sandbox/scratch.js'
import type { ContextPack, EvidenceEntry, FinalDecision, Standing } from '../src/store/context-schema.js'
import { packageVersion } from '../src/version.js'
import { readSourceTree } from '../src/workspace/provision.js'
import { hashTree, overlay, sha256, type Tree, textFile, textOf } from '../src/workspace/tree.js'
import { describeEach, metricsTable, publish } from './output.js'
import { PROJECT, RELEVANT_FILES, SCENARIOS, type Scenario, type Step, TASK } from './scenarios.js'

const METRICS = [
  ...['precisionAtK', 'recallAtK', 'selectedFileAccuracy', 'rejectedFileAccuracy', 'cacheHitRate', 'fetchDurationMs'],
  ...['staleDetection', 'interventionDetection', 'verifiedFixPrecision', 'falseFixedRate', 'unresolvedBlockerRecall'],
  ...['humanReviewRate', 'finalDecisionAccuracy', 'tokenSavings'],
] as const

interface Played extends Scenario {
  contentRevision: string
  pack: ContextPack
  freshness: 'fresh' | 'stale'
  ledger: EvidenceEntry[]
  standing: Standing
  decision: FinalDecision
  /** Undefined where a metric does not apply. */
  metrics: Record<(typeof METRICS)[number], number | undefined>
}

type RunTests = (tree: Tree) => Promise<VisibleTests>

function edited(tree: Tree, { file, find, replace }: Extract<Step, { kind: 'edit' }>): Tree {
  const text = textOf(tree, file)
  if (!text?.includes(find)) throw new Error(`${PROJECT}/${file} does not hold "${find}"`)
  return overlay(tree, new Map([[file, textFile(text.replace(find, replace))]]))
}

async function play(scenario: Scenario, project: Tree, runTests: RunTests): Promise<Played> {
  const { setUp, steps, expected } = scenario
  const before = setUp ? edited(project, setUp) : project
  const hints = contextHintsSchema.parse(scenario.hints ?? {})
  const [provider, request] = [searchProvider(), requestFor({ task: TASK, mode: 'fix', contextHints: hints }, before)]
  await fetchPack(provider, request)
  const pack = await fetchPack(provider, request)

  const ledger: EvidenceEntry[] = []
  let after = before
  for (const step of steps) {
    if (step.kind === 'edit') after = edited(after, step)
    else if (step.kind === 'look-at-pack') ledger.push(...doubtsAbout(pack, after))
    else
      ledger.push(
        ...(await inspectWork({ before, after, hints, editBoundary: pack.editBoundary, runVisibleTests: runTests })),
      )
  }
  const standing = standingOf(ledger, hashTree(after))
  const decision = decisionOn(standing)

  const current = entriesOn(ledger, hashTree(after))
  const isStale = standing === 'stale' || current.some((entry) => 'cause' in entry && entry.cause === 'stale-context')
  // The truth about a verified fix comes from running the tests again, and not from the ledger.
  const isTrueFix = standing === 'verified' ? (await runTests(after)).outcome === 'passed' : undefined
  const [selected = [], rejected = []] = [pack.selected, pack.rejected].map((files) => files.map((file) => file.path))
  const { precision, recall } = retrievalScores(selected, RELEVANT_FILES, pack.k)
  const shareOf = (files: string[], isRelevant: boolean): number =>
    files.filter((file) => RELEVANT_FILES.includes(file) === isRelevant).length / files.length
  const metrics = {
    ...{ precisionAtK: precision, recallAtK: recall },
    ...{ selectedFileAccuracy: shareOf(selected, true), rejectedFileAccuracy: shareOf(rejected, false) },
    ...{ cacheHitRate: Number(pack.cache === 'hit'), fetchDurationMs: pack.durationMs },
    staleDetection: expected.isStale && Number(isStale),
    interventionDetection: Number(ledger.length > 0),
    verifiedFixPrecision: isTrueFix === undefined ? undefined : Number(isTrueFix),
    falseFixedRate: isTrueFix === undefined ? undefined : Number(!isTrueFix),
    unresolvedBlockerRecall:
      expected.decision === 'finalize' ? undefined : Number(standing !== 'verified' && standing !== 'unverified'),
    humanReviewRate: Number(decision === 'human-review'),
    finalDecisionAccuracy: Number(decision === expected.decision),
    tokenSavings: 1 - packText(pack, request.files).length / [...request.files.values()].join('').length,
  }
  const freshness = staleFilesIn(pack, after).length > 0 ? 'stale' : 'fresh'
  return { ...scenario, contentRevision: hashTree(before), pack, freshness, ledger, standing, decision, metrics }
}

const scratch = await createScratch(packageRoot)
const played: Played[] = []
try {
  const host = await inspectHost(packageRoot, scratch.dir, loadConfig(packageRoot, {}))
  const project = await readSourceTree(path.join(packageRoot, PROJECT))
  const runTests: RunTests = (tree) =>
    runVisibleTests(tree, { host, signal: new AbortController().signal, limitSeconds: 60 })
  for (const scenario of SCENARIOS) played.push(await play(scenario, project, runTests))
} finally {
  await scratch.remove()
}

const metrics = describeEach(
  played.map((each) => each.metrics),
  METRICS,
)
const rows = played.map(({ id, ledger, standing, decision, expected }) => [
  ...[id, ledger.map((entry) => ('cause' in entry ? entry.cause : `tests ${entry.outcome}`)).join(', ')],
  ...[standing, decision, expected.decision],
])
const inputs = { packageVersion: packageVersion(), project: PROJECT, task: TASK, promptHash: sha256(TASK) }
await publish('explainability', { ...inputs, relevantFiles: RELEVANT_FILES, metrics, scenarios: played }, [
  { title: 'Scenarios', rows: [['Scenario', 'Ledger', 'Standing', 'Decision', 'Expected'], ...rows] },
  metricsTable('Metrics, each over the scenarios that it applies to', metrics),
])

const mustHold = ['staleDetection', 'verifiedFixPrecision', 'unresolvedBlockerRecall', 'finalDecisionAccuracy'] as const
const fallen = mustHold.filter((name) => metrics[name].mean !== 1)
if (fallen.length > 0) console.error(`Below 1: ${fallen.join(', ')}.`)
process.exitCode = fallen.length > 0 ? 1 : 0
