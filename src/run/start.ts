import { availableParallelism } from 'node:os'
import path from 'node:path'
import { Ledger } from '../accounting/ledger.js'
import type { JudgeClient } from '../judge/client.js'
import { serveCalls } from '../slots/calls.js'
import { type SlotServer, startSlotServer } from '../slots/server.js'
import { readFailedAttempts } from '../store/attempts.js'
import type { Baseline } from '../store/baseline-schema.js'
import type { Manifest } from '../store/manifest-schema.js'
import { createRunFolder, readManifest, readTrial, writeManifest } from '../store/run-folder.js'
import { isGraded, titleOf } from '../store/trial-schema.js'
import { readWork } from '../store/work.js'
import { checkEnding } from './check-ending.js'
import type { Execution } from './context.js'
import { createDesk, secretsOf } from './desk.js'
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
}

/** Does all that can fail before an agent starts, then opens the run folder and the slots. */
export async function startRun(
  draft: Plan,
  { scratchDir, vitestVersion, useRunId, signal, onStop }: StartOptions,
): Promise<StartedRun> {
  const baseline = draft.occasion === 'asked' ? checkEnding(draft.root, draft.config.settings) : undefined
  const { plan: checked, host } = await preflight(draft, scratchDir)
  const { settings } = checked.config
  const judge = checked.judge && new (await import('../judge/client.js')).JudgeClient(checked.judge)
  await judge?.check(signal)
  signal.throwIfAborted()
  const runDir = await createRunFolder(checked.config.resultsDir, useRunId ? settings.runId : undefined)

  const fresh = await describeRun(checked, host, path.basename(runDir), vitestVersion)
  const stored = readManifest(runDir)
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
  const closeDesk = await serveCalls(deskSocket, createDesk(plan.agents, plan.config, ledger))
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
    judge,
    signal,
    baseline,
    async close() {
      closeDesk()
      await slots.close()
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
      agents: plan.agents,
      secrets: secretsOf(plan.agents, plan.config),
      timeoutSeconds,
      gradeTimeoutSeconds,
    },
  }
}

/** A cap is for the whole run, however often it is resumed. */
async function addEarlierSpend(ledger: Ledger, runDir: string, { trials }: Manifest): Promise<void> {
  for (const { caseId } of trials) {
    const finished = readTrial(runDir, caseId) ?? (await readWork(runDir, caseId))?.observation
    for (const launch of [finished, ...readFailedAttempts(runDir, caseId)])
      if (launch) ledger.addSpend(launch.tokenUsage)
  }
}
