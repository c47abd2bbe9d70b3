import { randomInt } from 'node:crypto'
import { availableParallelism } from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { Ledger } from '../accounting/ledger.js'
import type { Config } from '../config/load.js'
import { splitMode } from '../context/modes.js'
import type { JudgeClient } from '../judge/client.js'
import type { Host } from '../sandbox/host.js'
import { lifelineIn } from '../sandbox/scratch.js'
import { serveCalls } from '../slots/calls.js'
import { type SlotServer, startSlotServer } from '../slots/server.js'
import { readFailedAttempts } from '../store/attempts.js'
import type { Baseline } from '../store/baseline-schema.js'
import { unfinishedLoopsOf } from '../store/loops.js'
import type { Manifest } from '../store/manifest-schema.js'
import { createRunFolder, readManifest, readTrial, removeDrafts, writeManifest } from '../store/run-folder.js'
import { lockRun } from '../store/run-lock.js'
import { isGraded, titleOf } from '../store/trial-schema.js'
import { readWork } from '../store/work.js'
import { hostingOf } from '../vendors/hosting.js'
import { checkEnding } from './check-ending.js'
import type { Execution } from './context.js'
import { createDesk, secretsOf } from './desk.js'
import { gradeCacheOf } from './grade-cache.js'
import { releaseLeftovers } from './leftovers.js'
import { describeRun } from './manifest.js'
import { type Plan, trialsIn } from './plan.js'
import { preflight } from './preflight.js'
import { reopenForScoring } from './rescore.js'
import { resumeRun } from './resume.js'

export interface StartedRun {
  plan: Plan
  execution: Execution
  slots: SlotServer
  ledger: Ledger
  judge?: JudgeClient
  /** Aborts on Ctrl-C. */
  signal: AbortSignal
  baseline?: Baseline
  close(): Promise<void>
  /** For when the reports are written. */
  unlock(): Promise<void>
  /** Cases that an earlier attempt at this run already scored. */
  alreadyScored: Set<string>
}

export interface StartOptions {
  scratchDir: string
  vitestVersion: string
  /** False in watch mode, where every rerun is a run of its own. */
  useRunId: boolean
  signal: AbortSignal
  /** Told once why an agent, or the whole run, starts no more trials. */
  onStop(reason: string): void
  onFullDisk(): void
  /** Told of what trials left at vendors. */
  onLeftover(message: string): void
}

/** Does all that can fail before an agent starts, then opens the run folder and the slots. */
export async function startRun(draft: Plan, options: StartOptions): Promise<StartedRun> {
  const { scratchDir, useRunId, signal } = options
  await clearLeftovers(draft, options)
  const baseline = draft.occasion === 'asked' ? checkEnding(draft.root, draft.config.settings) : undefined
  const { plan: checked, host } = await preflight(draft, scratchDir)
  const { settings } = checked.config
  const judge = checked.judge && new (await import('../judge/client.js')).JudgeClient(checked.judge)
  await judge?.check(signal)
  signal.throwIfAborted()
  const runDir = await createRunFolder(checked.config.resultsDir, useRunId ? settings.runId : undefined)
  const unlock = await lockRun(runDir, lifelineIn(scratchDir))
  try {
    return { ...(await openRunFolder(runDir, { checked, host, baseline }, options)), judge, unlock }
  } catch (error) {
    await unlock()
    throw error
  }
}

async function clearLeftovers(
  { root, config }: Plan,
  { scratchDir, onLeftover }: StartOptions,
  whose?: 'own',
): Promise<void> {
  for (const message of await releaseLeftovers(root, config, hostingOf(config, scratchDir), whose)) onLeftover(message)
}

async function openRunFolder(
  runDir: string,
  { checked, host, baseline }: { checked: Plan; host: Host; baseline: Baseline | undefined },
  options: StartOptions,
): Promise<Omit<StartedRun, 'unlock'>> {
  const { scratchDir, vitestVersion, signal, onStop, onFullDisk } = options
  const { settings } = checked.config
  const stored = readManifest(runDir)
  if (stored) await removeDrafts(runDir)
  const huntSeed = huntSeedOf(checked.config, stored, baseline)
  const fresh = await describeRun(checked, host, { runId: path.basename(runDir), vitestVersion, huntSeed })
  const manifest = stored
    ? await (settings.scoreExisting ? reopenForScoring : resumeRun)(runDir, stored, fresh, checked)
    : fresh
  await writeManifest(runDir, manifest)

  const caseIds = new Map(manifest.trials.map((trial) => [titleOf(trial), trial.caseId]))
  const evals = checked.evals.map((planned) => ({
    ...planned,
    trials: planned.trials.map((trial) => ({ ...trial, caseId: caseIds.get(titleOf(trial)) ?? trial.caseId })),
  }))
  const plan = { ...checked, evals }
  const scored = trialsIn(plan).filter(({ caseId }) => {
    const record = stored && readTrial(runDir, caseId)
    return record && isGraded(record)
  })

  const ledger = new Ledger(settings, onStop)
  if (stored) await addEarlierSpend(ledger, runDir, stored)
  const deskSocket = path.join(scratchDir, 'desk')
  const closeDesk = await serveCalls(deskSocket, createDesk(plan.agents, plan.config, ledger, onFullDisk))
  const slotSocket = path.join(scratchDir, 'slots')
  const slots = await startSlotServer(slotSocket, {
    agent: settings.parallelism,
    grade: settings.gradeParallelism,
    // Test runners spend part of their time waiting, but too many at once would make sound tests time out.
    runner: Math.min(availableParallelism() + 1, settings.gradeParallelism * 3),
  })
  const { timeoutSeconds, gradeTimeoutSeconds, providerRetries, retryDelaySeconds, scoreExisting } = settings
  return {
    plan,
    slots,
    ledger,
    signal,
    baseline,
    async close() {
      closeDesk()
      await slots.close()
      await clearLeftovers(plan, options, 'own')
    },
    alreadyScored: new Set(scored.map(({ caseId }) => caseId)),
    execution: {
      runDir,
      host,
      slotSocket,
      deskSocket,
      providerRetries,
      retryDelaySeconds,
      scoreExisting,
      isValidating: plan.config.errand?.kind === 'validate',
      hasJudge: manifest.reproducibility.judge !== null,
      gradeCache: gradeCacheOf(plan.config, host),
      agents: plan.agents,
      hosting: hostingOf(plan.config, scratchDir),
      secrets: secretsOf(plan.agents, plan.config),
      timeoutSeconds,
      gradeTimeoutSeconds,
      huntSeed,
      timeLimit: settings.timeLimit,
      preventCheating: settings.preventCheating,
      maxLoops: settings.maxLoops,
      visibleTestSeconds: settings.visibleTestSeconds,
      comparesModes: Object.keys(manifest.reproducibility.agents).some((name) => splitMode(name).written),
    },
  }
}

/** Unless somebody asked for repeatable seeds, each run draws its own bugs, so that no list of them stays true. */
function huntSeedOf(
  { settings, errand }: Config,
  stored: Manifest | undefined,
  baseline: Baseline | undefined,
): number {
  const recorded = z.int().safeParse(stored?.reproducibility.settings.huntSeed).data
  const ofHandover = errand?.kind === 'grade' ? errand.huntSeed : undefined
  const ofBaseline = Object.values(baseline?.evals ?? {}).find(({ huntSeeds }) => huntSeeds)?.huntSeeds?.[0]
  return (
    ofHandover ??
    settings.huntSeed ??
    recorded ??
    ofBaseline ??
    (settings.seeds?.length || errand ? 0 : randomInt(1, 1e9))
  )
}

/** A cap is for the whole run, however often it is resumed. */
async function addEarlierSpend(ledger: Ledger, runDir: string, { trials }: Manifest): Promise<void> {
  for (const { caseId } of trials) {
    const finished = readTrial(runDir, caseId) ?? (await readWork(runDir, caseId))?.observation
    for (const launch of [
      finished,
      ...readFailedAttempts(runDir, caseId),
      ...(await unfinishedLoopsOf(runDir, caseId)),
    ])
      if (launch) ledger.addSpend(launch.tokenUsage)
  }
}
