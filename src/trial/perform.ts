import { createReadStream } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import path from 'node:path'
import type { PlannedEval, PlannedTrial } from '../run/context.js'
import type { Cell } from '../sandbox/cell.js'
import { Redactor } from '../sandbox/redact.js'
import { caseFiles } from '../store/run-folder.js'
import type { Work } from '../store/work.js'
import { type Change, diffTrees } from '../workspace/changes.js'
import { readSourceTree } from '../workspace/provision.js'
import { hashTree, overlay, readTree, removeFolder, type Tree, TreeTooLargeError } from '../workspace/tree.js'
import { warningsOf } from './artifacts.js'
import type { Attempt } from './attempt.js'
import type { Facilities } from './facilities.js'
import type { Conclusion } from './records.js'
import { attemptUntilServed } from './retry.js'

export interface Stage {
  planned: PlannedEval
  trial: PlannedTrial
  facilities: Facilities
  cell: Cell
  before: Tree
}

type Performance = Omit<Work, 'inputHash' | 'sandbox'>

/** Lets the agent work, and gives what it left, or why it could not work. */
export async function perform(stage: Stage): Promise<{ kind: 'worked'; work: Work } | Conclusion> {
  const { planned, trial, before } = stage
  const { runDir, agents, host, secrets } = stage.facilities.execution
  const files = caseFiles(runDir, trial.caseId)
  for (const stale of [files.work, files.changes]) await removeFolder(stale)
  await mkdir(files.dir, { recursive: true })
  await writeFile(files.prompt, new Redactor(secrets).text(planned.prompt))

  const agent = agents.find(({ name }) => name === trial.agent)
  const launched = agent?.kind === 'command' ? await attemptUntilServed(agent, stage) : undefined
  if (launched && launched.kind !== 'served') return launched
  const done = launched ? await collect(launched.attempt, stage) : await playSolution(stage)
  const warnings = [
    ...done.warnings,
    ...warningsOf(
      planned.fixture.mode,
      done.changes.map((change) => change.path),
      done.observation,
    ),
  ]
  return { kind: 'worked', work: { ...done, warnings, inputHash: hashTree(before), sandbox: host.seal.kind } }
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

async function collect({ ended, observation, secrets }: Attempt, stage: Stage): Promise<Performance> {
  const { host, runDir, timeoutSeconds } = stage.facilities.execution
  const files = caseFiles(runDir, stage.trial.caseId)
  const ending: Work['ending'] =
    ended.kind === 'exited'
      ? { kind: 'exited', exitCode: ended.exitCode }
      : { kind: 'timed-out', limitSeconds: timeoutSeconds }
  const touchedKey = host.seal.kind === 'none' && (await mentionsKey(stage, [files.transcript, files.stderr]))
  const known = { ending, observation, durationMs: ended.durationMs, warnings: touchedKey ? ['key-touched'] : [] }
  try {
    const changes = diffTrees(stage.before, await readTree(stage.cell.outside('project'), { unlock: true }))
    return { ...known, changes: redactChanges(changes, secrets, stage) }
  } catch (error) {
    if (!(error instanceof TreeTooLargeError)) throw error
    return {
      ...known,
      ending: ending.kind === 'exited' ? { kind: 'too-large', excess: error.message } : ending,
      changes: [],
    }
  }
}

/** A value that the task itself shows, such as a test account's password, is no secret, and masking it would break the work. */
function redactChanges(changes: Change[], secrets: string[], { before, planned }: Stage): Change[] {
  const shown = [
    Buffer.from(planned.prompt),
    ...[...before.values()].flatMap((entry) => (entry.type === 'file' ? entry.content : [])),
  ]
  const redactor = new Redactor(secrets.filter((secret) => !shown.some((text) => text.includes(secret))))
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
