import type { Config } from '../config/load.js'
import { InputError } from '../errors.js'
import { meansByEval } from '../scoring/groups.js'
import type { Shard } from '../store/manifest-schema.js'
import { trialsOf } from '../store/report-schema.js'
import { titleOf } from '../store/trial-schema.js'
import { count } from '../text.js'
import { sha256 } from '../workspace/tree.js'
import type { PlannedEval } from './context.js'
import { locateRun, openRun } from './open-run.js'

/** Provisioning and storing take about this long, so no trial is free. */
const LEAST_TRIAL_MS = 1000
/** A hunt has no iteration budget to weigh it by. This is about ten other evals. */
const HUNT_WEIGHT = 1200

/** This machine's evals. Every machine works out the same split, so none needs to hear from another. */
export function takeShard(
  evals: PlannedEval[],
  { index, count: shards }: Omit<Shard, 'split'>,
  durations: ReadonlyMap<string, number>,
): { evals: PlannedEval[]; shard: Shard } {
  if (shards > evals.length)
    throw new InputError(`--shard asks for ${shards} shards, but the run has only ${count(evals.length, 'eval')}.`)
  const parts = balance(evals, weigher(evals, durations), shards)
  const titles = parts.map((part) => part.flatMap(({ trials }) => trials.map(titleOf)))
  const own = new Set(parts[index - 1])
  return {
    evals: evals.filter((planned) => own.has(planned)),
    shard: { index, count: shards, split: sha256(JSON.stringify(titles)).slice(0, 12) },
  }
}

/** The heaviest first, each to the lightest part. No part ends more than a third above the best possible. */
export function balance<Item>(items: Item[], weightOf: (item: Item) => number, amount: number): Item[][] {
  const parts = Array.from({ length: amount }, () => ({ weight: 0, items: [] as Item[] }))
  for (const item of items.toSorted((a, b) => weightOf(b) - weightOf(a))) {
    const lightest = parts.reduce((best, part) => (part.weight < best.weight ? part : best))
    lightest.weight += weightOf(item)
    lightest.items.push(item)
  }
  return parts.map((part) => part.items)
}

/** An eval without a known duration counts as an average one, and with none known, harder evals count as longer. */
function weigher(evals: PlannedEval[], durations: ReadonlyMap<string, number>): (planned: PlannedEval) => number {
  const known = evals.flatMap(({ fixture }) => durations.get(fixture.evalId) ?? [])
  const average = known.reduce((sum, ms) => sum + ms, 0) / known.length
  return ({ fixture, trials }) =>
    known.length === 0
      ? trials.reduce((sum, { maxIterations }) => sum + (fixture.hunt ? HUNT_WEIGHT : maxIterations), 0)
      : trials.length * (LEAST_TRIAL_MS + (durations.get(fixture.evalId) ?? average))
}

/** The mean time of a trial of each eval, in the run that the settings name. */
export function knownDurations(root: string, { settings, resultsDir }: Config): Map<string, number> {
  if (settings.durationsFrom === undefined) return new Map()
  try {
    const run = openRun(locateRun(settings.durationsFrom, root, resultsDir))
    return meansByEval(trialsOf(run), ({ durationMs }) => durationMs)
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    throw new InputError(`BENCHMARK_DURATIONS_FROM needs an earlier run, but ${error.message}`)
  }
}
