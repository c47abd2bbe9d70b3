import { duration } from '../../reporters/format.js'
import { type CatalogEntry, loadCatalog } from '../catalog/catalog.js'
import { selectEvals } from '../catalog/selection.js'
import { InputError } from '../errors.js'
import { displayPath, layoutOf } from '../paths.js'
import { INTERRUPTED_EXIT_CODE } from '../plugin/signals.js'
import { fixtureHasher } from '../run/manifest.js'
import { createRunFolder, readManifest } from '../store/run-folder.js'
import { count } from '../text.js'
import { type Findings, findingsOn, findingsSoFar } from '../validate/findings.js'
import { openCache, type Progress, progressIn, proofsIn, runsIn } from '../validate/proofs.js'
import { recentlyChanged } from '../validate/recent.js'
import { removeFolder } from '../workspace/tree.js'
import { projectConfig } from './project-config.js'
import { runErrand } from './start-vitest.js'

export interface ValidateFlags {
  cache: boolean
  repetitions: number
  recent?: number
  seconds?: number
}

type Ready = Extract<CatalogEntry, { kind: 'ready' }>
type Outcome = Findings & { status: 'proved' | 'cached' | 'FAILED' | 'skipped' | 'unproved' }

export async function validate(cwd: string, terms: string[], flags: ValidateFlags): Promise<void> {
  const startedAt = performance.now()
  const timeLimit = flags.seconds === undefined ? undefined : AbortSignal.timeout(flags.seconds * 1000)
  const { root, config } = await projectConfig(cwd)
  const { entries, unclaimedFiles } = loadCatalog(layoutOf(root))
  const selected = await select(root, entries, terms, flags.recent)
  const cacheDir = await openCache(config.resultsDir, root)

  const outcomes = new Map<string, Outcome>()
  const ready = entries.filter((entry) => entry.kind === 'ready')
  const cached = await provedEarlier(cacheDir, ready, flags.repetitions)
  const toRun: Ready[] = []
  for (const entry of selected) {
    const proved = flags.cache ? cached.get(entry.evalId) : undefined
    if (entry.kind === 'broken') outcomes.set(entry.evalId, failed(entry.problem))
    else if (entry.fixture.gradedBy === 'judge') {
      outcomes.set(entry.evalId, {
        status: 'skipped',
        problems: [],
        notes: ['Only a judge scores it, so nothing can prove it.'],
      })
    } else if (proved) outcomes.set(entry.evalId, { ...proved, status: 'cached' })
    else toRun.push(entry)
  }
  for (const file of terms.length > 0 ? [] : unclaimedFiles) {
    outcomes.set(displayPath(file), failed("It has no evalTest('<id>', ...), or does not parse."))
  }

  if (toRun.length > 0) {
    const runDir = await createRunFolder(cacheDir, undefined)
    const errand = { kind: 'validate', referenceRuns: flags.repetitions } as const
    const exitCode = await runErrand(
      root,
      errand,
      toRun.map(({ evalId }) => evalId),
      runDir,
      timeLimit,
    )
    const isTimeUp = timeLimit?.aborted ?? false
    if (exitCode === INTERRUPTED_EXIT_CODE && !isTimeUp) {
      console.error('The same command goes on from here.')
      process.exitCode = exitCode
      return
    }
    const progress = progressIn(runDir)
    for (const entry of toRun) outcomes.set(entry.evalId, await outcomeOf(entry, progress.get(entry.evalId), isTimeUp))
  }
  print(outcomes, performance.now() - startedAt)
}

async function outcomeOf({ fixture }: Ready, progress: Progress | undefined, isTimeUp: boolean): Promise<Outcome> {
  const unlessFailed = (found: Findings, status: Outcome['status']): Outcome => ({
    ...found,
    status: found.problems.length > 0 ? 'FAILED' : status,
  })
  if (progress?.isComplete) return unlessFailed(await findingsOn(fixture, progress.trials), 'proved')
  if (isTimeUp) return unlessFailed(findingsSoFar(progress?.trials ?? []), 'unproved')
  return failed('Its trials did not run, for the reason above.')
}

function failed(problem: string): Outcome {
  return { status: 'FAILED', problems: [problem], notes: [] }
}

async function select(
  root: string,
  entries: CatalogEntry[],
  terms: string[],
  recent?: number,
): Promise<CatalogEntry[]> {
  if (entries.length === 0) throw new InputError('There are no evals in evals/. "qa-bench new <id>" starts one.')
  const evalIds = terms.flatMap((term) => term.split(',')).filter(Boolean)
  if (evalIds.length === 0 && recent === undefined) return entries
  const named = selectEvals(
    entries,
    { evalIds, evalOffset: 0, evalLimit: 'all', extraEvalIds: [] },
    () => true,
    'The command',
  ).entries
  const others = entries.filter((entry) => !named.includes(entry))
  const selected = [...named, ...(recent ? await recentlyChanged(root, others, recent) : [])]
  if (selected.length === 0) throw new InputError('That selects no eval.')
  return selected
}

/** Only the newest word on an eval's present content counts, and only a good one. A run that has none is removed. */
async function provedEarlier(
  cacheDir: string,
  entries: Ready[],
  referenceRuns: number,
): Promise<Map<string, Findings>> {
  const hashOf = fixtureHasher()
  const open = new Map(entries.map((entry) => [entry.evalId, entry]))
  const proved = new Map<string, Findings>()
  for (const runDir of runsIn(cacheDir)) {
    const proofs = proofsIn(runDir)
    // A run with unfinished evals may be another process's, and still going.
    let isOutdated = proofs.size > 0 && proofs.size === Object.keys(readManifest(runDir)?.evals ?? {}).length
    for (const [evalId, { fixtureHash, trials }] of proofs) {
      const entry = open.get(evalId)
      if (!entry || fixtureHash !== (await hashOf(entry))) continue
      isOutdated = false
      const found = await findingsOn(entry.fixture, trials)
      const hasEnoughRuns = trials.filter(({ solution }) => solution === 'reference').length >= referenceRuns
      if (found.problems.length > 0 || hasEnoughRuns) open.delete(evalId)
      if (found.problems.length === 0 && hasEnoughRuns) proved.set(evalId, found)
    }
    if (isOutdated) await removeFolder(runDir)
  }
  return proved
}

function print(outcomes: Map<string, Outcome>, elapsedMs: number): void {
  const failedLast = [...outcomes].sort(([, a], [, b]) => Number(a.status === 'FAILED') - Number(b.status === 'FAILED'))
  for (const [evalId, { status, problems, notes }] of failedLast) {
    console.log(`${status.padEnd(8)} ${evalId}`)
    for (const line of [...problems, ...notes.map((note) => `Note: ${note}`)]) console.log(`           ${line}`)
  }
  const amount = (...statuses: string[]): number =>
    failedLast.filter(([, { status }]) => statuses.includes(status)).length
  const others = ['skipped', 'unproved'].map((status) => (amount(status) > 0 ? `, ${amount(status)} ${status}` : ''))
  console.log(
    `\n${count(amount('proved', 'cached'), 'eval')} proved (${amount('cached')} from the cache), ${amount('FAILED')} failed${others.join('')}, in ${duration(elapsedMs)}.`,
  )
  if (amount('FAILED') > 0) process.exitCode = 1
}
