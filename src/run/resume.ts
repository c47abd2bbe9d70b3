import { existsSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../errors.js'
import type { Manifest, Reproducibility } from '../store/manifest-schema.js'
import { caseFiles } from '../store/run-folder.js'
import { titleOf } from '../store/trial-schema.js'
import { listSome } from '../text.js'
import { distinctShards } from './merge-shards.js'
import { caseId } from './plan.js'

/** Adds a new attempt to a stored run. Trials keep their case numbers, whatever is selected this time. */
export async function resumeRun(runDir: string, stored: Manifest, fresh: Manifest): Promise<Manifest> {
  const [was, is] = [stored.reproducibility, fresh.reproducibility]
  const differences = incompatibilities(was, is)
  if (differences.length > 0) {
    throw new InputError(
      `The run "${stored.runId}" exists and cannot be resumed, since these differ: ${differences.join('; ')}. Choose another BENCHMARK_RUN_ID.`,
    )
  }
  await setAsideStaleScores(runDir, stored, changedEvals(was.fixtureHashes, is.fixtureHashes))

  const trials = new Map(stored.trials.map((trial) => [titleOf(trial), trial]))
  const taken = new Set(stored.trials.map((trial) => trial.caseId))
  let spare = 0
  for (const trial of fresh.trials.filter((each) => !trials.has(titleOf(each)))) {
    let id = trial.caseId
    while (taken.has(id)) id = caseId(++spare)
    taken.add(id)
    trials.set(titleOf(trial), { ...trial, caseId: id })
  }

  // Hunts may join a run that had none.
  const { huntSeed, timeLimit, appHost, browserHost } = is.settings
  const settings =
    huntSeed === undefined ? was.settings : { ...was.settings, huntSeed, timeLimit, appHost, browserHost }
  return {
    ...stored,
    suite: stored.suite === fresh.suite ? stored.suite : 'custom',
    evals: { ...stored.evals, ...fresh.evals },
    trials: [...trials.values()],
    reproducibility: {
      ...withFreshHashes(was, is),
      agents: withChanges(was, is),
      judge: is.judge ?? was.judge,
      settings,
      // A resume without --shard that brings in other trials is a shard no longer.
      shards:
        was.shards && (is.shards || trials.size === stored.trials.length)
          ? distinctShards([...was.shards, ...(is.shards ?? [])])
          : undefined,
    },
  }
}

/** CLIs update themselves, and a wrong endpoint gets mended. Neither should cost a run, but its readers must know. */
function withChanges(was: Reproducibility, is: Reproducibility): Reproducibility['agents'] {
  const merged = Object.entries(was.agents).map(([name, then]) => {
    const now = is.agents[name] ?? then
    const versions = new Set([...(then.version?.split(', ') ?? []), ...(now.version ? [now.version] : [])])
    const hasChanged = versions.size > 1 || now.launchHash !== then.launchHash
    return [name, hasChanged ? { ...then, version: [...versions].join(', ') || null, changedMidRun: true } : then]
  })
  return Object.fromEntries(merged)
}

export function withFreshHashes(was: Reproducibility, is: Reproducibility): Reproducibility {
  return {
    ...was,
    sandbox: was.sandbox.sealed ? is.sandbox : was.sandbox,
    fixtureHashes: { ...was.fixtureHashes, ...is.fixtureHashes },
    inputHashes: { ...was.inputHashes, ...is.inputHashes },
    promptHashes: { ...was.promptHashes, ...is.promptHashes },
  }
}

function incompatibilities(was: Reproducibility, is: Reproducibility): string[] {
  const bothHunt = [was, is].every(({ settings }) => settings.huntSeed !== undefined)
  const terms = ({ agents, settings, shards }: Reproducibility): Record<string, unknown> => ({
    'the agents, or their commands or models': Object.entries(agents)
      .map(([name, { commandHash, model, effort, layer, maxSubagents }]) => [
        name,
        commandHash,
        model,
        effort,
        layer,
        maxSubagents,
      ])
      .sort(),
    'the context provider, the loop limit or an instructions file': [
      ...new Set(
        Object.values(agents).flatMap(({ contextProvider, maxLoops, instructionsFile }) =>
          [contextProvider ?? [], maxLoops ?? [], instructionsFile ?? []].flat(),
        ),
      ),
    ].sort(),
    'the seeds or repetitions': settings.seeds,
    'the time limit': settings.timeoutSeconds,
    ...(bothHunt && { 'the time limit of hunts': settings.timeLimit, 'the hunt seed': settings.huntSeed }),
    ...(bothHunt && {
      'the hosts of apps and browsers': [settings.appHost ?? 'local', settings.browserHost ?? 'local'],
    }),
    'the iteration budgets': Object.entries(settings).filter(([name]) => name.startsWith('maxIterations')),
    ...(was.shards &&
      is.shards && {
        'the split into shards (by the selection, filters and BENCHMARK_DURATIONS_FROM)': shards?.[0]?.split,
      }),
    'web access': settings.preventCheating,
    'the prompt profile': settings.promptProfile,
  })
  const [before, now] = [terms(was), terms(is)]
  return [
    ...Object.keys(before).filter((term) => !isDeepStrictEqual(before[term], now[term])),
    ...changedInputs(was, is),
  ]
}

export function changedInputs(was: Reproducibility, is: Reproducibility): string[] {
  const prompts = changedEvals(was.promptHashes, is.promptHashes)
  const inputs = changedEvals(was.inputHashes, is.inputHashes)
  return [
    ...(prompts.length > 0 ? [`the prompts of ${listSome(prompts)}`] : []),
    ...(inputs.length > 0 ? [`the workspaces or apps of ${listSome(inputs)}`] : []),
  ]
}

function changedEvals(was: Record<string, string>, is: Record<string, string>): string[] {
  return Object.keys(is).filter((evalId) => evalId in was && was[evalId] !== is[evalId])
}

/** When an eval's key or checks changed, all its stored work is graded again, so that no two agents had different terms. */
async function setAsideStaleScores(runDir: string, stored: Manifest, evalIds: string[]): Promise<void> {
  for (const { caseId: id, evalId } of stored.trials.filter((trial) => evalIds.includes(trial.evalId))) {
    const { trial } = caseFiles(runDir, id)
    const oldHash = stored.reproducibility.fixtureHashes[evalId]?.slice(0, 8)
    if (existsSync(trial)) await rename(trial, trial.replace(/json$/, `${oldHash}.json`))
  }
}
