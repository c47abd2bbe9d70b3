import { createReadStream } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import path from 'node:path'
import type { CommandAgent } from '../agents/agent.js'
import { runCommandAgent } from '../agents/command.js'
import { loadApp } from '../apps/app.js'
import { withApp } from '../apps/start.js'
import { testVariables } from '../grading/runners/run-tests.js'
import type { PlannedEval, PlannedTrial } from '../run/context.js'
import type { Cell } from '../sandbox/cell.js'
import type { Ending } from '../sandbox/launch.js'
import { Redactor } from '../sandbox/redact.js'
import { caseFiles } from '../store/run-folder.js'
import type { Work } from '../store/work.js'
import { type Change, diffTrees } from '../workspace/changes.js'
import { declaredDependencies } from '../workspace/dependencies.js'
import { readSourceTree } from '../workspace/provision.js'
import { hashTree, overlay, readTree, removeFolder, type Tree, TreeTooLargeError } from '../workspace/tree.js'
import type { Facilities } from './facilities.js'

export interface Stage {
  planned: PlannedEval
  trial: PlannedTrial
  facilities: Facilities
  cell: Cell
  before: Tree
}

type Performance = Omit<Work, 'inputHash' | 'sandbox'>

/** Lets the agent work, and gives what it left. */
export async function perform(stage: Stage): Promise<Work> {
  const { planned, trial, before } = stage
  const { runDir, agents, host, secrets } = stage.facilities.execution
  const files = caseFiles(runDir, trial.caseId)
  await removeFolder(files.dir)
  await mkdir(files.dir, { recursive: true })
  await writeFile(files.prompt, new Redactor(secrets).text(planned.prompt))

  const agent = agents.find(({ name }) => name === trial.agent)
  const performance = agent?.kind === 'command' ? await runCommand(agent, stage) : await playSolution(stage)
  return { ...performance, inputHash: hashTree(before), sandbox: host.seal.kind }
}

async function playSolution({ planned, trial, before, facilities }: Stage): Promise<Performance> {
  const startedAt = performance.now()
  const folder = trial.play?.kind === 'solution' ? trial.play.folder : undefined
  const solution = folder ? await readSourceTree(path.join(planned.fixture.keyDir, folder)) : new Map()
  const changes = diffTrees(before, overlay(before, solution))
  const { transcript } = caseFiles(facilities.execution.runDir, trial.caseId)
  await writeFile(transcript, changes.map((change) => `${change.kind} ${change.path}\n`).join(''))
  const durationMs = Math.round(performance.now() - startedAt)
  return { ending: { kind: 'exited', exitCode: 0 }, durationMs, warnings: [], changes }
}

async function runCommand(agent: CommandAgent, stage: Stage): Promise<Performance> {
  const { planned, trial, facilities, cell, before } = stage
  const { fixture, prompt } = planned
  const { execution, signal } = facilities
  const { host, timeoutSeconds } = execution
  const files = caseFiles(execution.runDir, trial.caseId)
  await facilities.install(cell, declaredDependencies(before), 'agent')

  const run = (appUrl?: string): Promise<Ending> =>
    runCommandAgent(
      agent,
      { fixture, prompt, seed: trial.seed, maxIterations: trial.maxIterations },
      {
        cell,
        testVariables: testVariables(host, appUrl),
        deadlineMs: timeoutSeconds * 1000,
        signal,
        redactor: new Redactor(execution.secrets),
        stdoutFile: files.transcript,
        stderrFile: files.stderr,
      },
    )
  const app = fixture.app && (await loadApp(fixture.app.dir, fixture.app.bugs))
  const ended = await (app ? withApp(host, app, signal, ({ url }) => run(url)) : run())
  signal.throwIfAborted()

  const ending: Work['ending'] =
    ended.kind === 'exited'
      ? { kind: 'exited', exitCode: ended.exitCode }
      : { kind: 'timed-out', limitSeconds: timeoutSeconds }
  const touchedKey = host.seal.kind === 'none' && (await mentionsKey(stage, [files.transcript, files.stderr]))
  const outcome = { ending, durationMs: ended.durationMs, warnings: touchedKey ? ['key-touched'] : [] }
  try {
    const changes = diffTrees(before, await readTree(cell.outside('project'), { unlock: true }))
    return { ...outcome, changes: redactChanges(changes, stage) }
  } catch (error) {
    if (!(error instanceof TreeTooLargeError)) throw error
    return {
      ...outcome,
      ending: ending.kind === 'exited' ? { kind: 'too-large', excess: error.message } : ending,
      changes: [],
    }
  }
}

/** A value that the task itself shows, such as a test account's password, is no secret, and masking it would break the work. */
function redactChanges(changes: Change[], { before, planned, facilities }: Stage): Change[] {
  const shown = [
    Buffer.from(planned.prompt),
    ...[...before.values()].flatMap((entry) => (entry.type === 'file' ? entry.content : [])),
  ]
  const redactor = new Redactor(
    facilities.execution.secrets.filter((secret) => !shown.some((text) => text.includes(secret))),
  )
  return changes.map((change) => {
    if (change.kind === 'deleted') return change
    const { entry } = change
    return {
      ...change,
      path: redactor.text(change.path),
      entry:
        entry.type === 'file'
          ? { ...entry, content: redactor.bytes(entry.content) }
          : { ...entry, target: redactor.text(entry.target) },
    }
  })
}

async function mentionsKey({ planned: { fixture } }: Stage, logs: string[]): Promise<boolean> {
  const app = fixture.app && path.basename(fixture.app.dir)
  const places = [`tasks/${fixture.evalId}/key`, `${fixture.evalId}.eval.ts`, ...(app ? [`fixtures/apps/${app}`] : [])]
  const overlap = Math.max(...places.map(({ length }) => length))
  for (const log of logs) {
    let recent = ''
    for await (const chunk of createReadStream(log, 'utf8')) {
      recent = recent.slice(-overlap) + chunk
      if (places.some((place) => recent.includes(place))) return true
    }
  }
  return false
}
