import { createReadStream, existsSync } from 'node:fs'
import { mkdir, rename, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { CommandAgent } from '../agents/agent.js'
import { LOG_FILE } from '../agents/prompt.js'
import { GROUND_TRUTH_FILE } from '../catalog/hunt-terms.js'
import { fillBrief } from '../hunt/brief.js'
import type { PlannedEval, PlannedTrial } from '../run/context.js'
import type { Cell } from '../sandbox/cell.js'
import { Redactor } from '../sandbox/redact.js'
import { caseFiles } from '../store/run-folder.js'
import type { Work } from '../store/work.js'
import { isScript } from '../syntax.js'
import { type Change, diffTrees } from '../workspace/changes.js'
import { withRelativeLinks } from '../workspace/links.js'
import {
  hashTree,
  overlay,
  readTree,
  removeFolder,
  type Tree,
  TreeTooLargeError,
  textFile,
  writeTree,
} from '../workspace/tree.js'
import { warningsOf } from './artifacts.js'
import type { Attempt } from './attempt.js'
import type { Facilities } from './facilities.js'
import { findBarrier, startOfHunt } from './hunt.js'
import { maskChanges, secretsToMask } from './mask-changes.js'
import { HANDOVER_FOLDER, playOut } from './play.js'
import type { Conclusion } from './records.js'
import { attemptUntilServed } from './retry.js'

export interface Stage {
  planned: PlannedEval
  trial: PlannedTrial
  facilities: Facilities
  cell: Cell
  before: Tree
}

export type Performed = { kind: 'worked'; work: Work } | Conclusion

/** Guards parse every changed script, which takes up to a hundred times its size in memory. */
const MAX_SCRIPT_BYTES = 10 * 2 ** 20

type Performance = Omit<Work, 'inputHash' | 'sandbox'>

/** Lets the agent work, and gives what it left, or why it could not work. */
export async function perform(stage: Stage): Promise<Performed> {
  const { planned, trial, before } = stage
  const { runDir, agents, host, secrets } = stage.facilities.execution
  const files = caseFiles(runDir, trial.caseId)
  for (const stale of [files.work, files.changes]) await removeFolder(stale)
  await mkdir(files.dir, { recursive: true })
  // A harness that was killed left these, and no failed attempt to go with them.
  if (existsSync(files.findings)) await rename(files.findings, files.findings.replace(/json$/, `${Date.now()}.json`))
  await writeFile(files.prompt, new Redactor(secrets).text(planned.prompt))

  if (trial.play?.kind === 'hand-over') return handOver(trial.play.dir, stage)

  const agent = agents.find(({ name }) => name === trial.agent)
  let done: Performance
  if (agent?.kind === 'command') {
    const reason = await findBarrier(agent, stage)
    if (reason) return { kind: 'blocked', reason }
    const launched = await attemptUntilServed(agent, stage)
    if (launched.kind !== 'served') return launched
    done = await collect(launched.attempt, agent, stage)
  } else done = await play(stage)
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

async function play(stage: Stage): Promise<Performance> {
  const startedAt = performance.now()
  const changes = await playOut(stage.trial.play, stage)
  const durationMs = Math.round(performance.now() - startedAt)
  const hunt = stage.planned.fixture.hunt && startOfHunt(stage)
  return { ending: { kind: 'exited', exitCode: 0 }, durationMs, warnings: [], changes, hunt }
}

async function handOver(dir: string, { before, planned }: Stage): Promise<Conclusion> {
  const prompt = planned.fixture.hunt
    ? fillBrief(planned.prompt, `the address in ${HANDOVER_FOLDER}/env.sh`, undefined)
    : planned.prompt.replace(LOG_FILE, `${HANDOVER_FOLDER}/failure.log`)
  await writeTree(dir, overlay(before, new Map([[`${HANDOVER_FOLDER}/prompt.md`, textFile(prompt)]])))
  return { kind: 'unscored', cause: 'handed-over', reason: 'the workspace was handed over' }
}

async function collect(attempt: Attempt, agent: CommandAgent, stage: Stage): Promise<Performance> {
  const { ended, observation, secrets, inbox } = attempt
  const { host, runDir, timeoutSeconds } = stage.facilities.execution
  const files = caseFiles(runDir, stage.trial.caseId)
  const hunt = inbox && {
    ...{ ...startOfHunt(stage), ...inbox.coverage },
    ...{ savedAt: inbox.times(ended.durationMs), reachedLimit: ended.kind === 'timed-out' },
  }
  const ending: Work['ending'] = attempt.excess
    ? { kind: 'too-large', excess: attempt.excess }
    : ended.kind === 'exited'
      ? { kind: 'exited', exitCode: ended.exitCode }
      : { kind: 'timed-out', limitSeconds: hunt?.limitSeconds ?? timeoutSeconds }
  const touchedKey = host.seal.kind === 'none' && (await mentionsKey(stage, [files.transcript, files.stderr]))
  const known = { ending, observation, hunt, durationMs: ended.durationMs, warnings: touchedKey ? ['key-touched'] : [] }
  try {
    const changes = diffTrees(stage.before, await leftBehind(stage, inbox))
    if (!inbox) assertCanBeParsed(changes)
    const given = [agent.template ?? '', agent.baseUrl ?? '', ...Object.values(agent.variables)]
    const masked = maskChanges(changes, secretsToMask(secrets, given, stage.before, stage.planned.prompt))
    const warnings = [...known.warnings, ...(isDeepStrictEqual(masked, changes) ? [] : ['secret-masked'])]
    return { ...known, warnings, changes: masked }
  } catch (error) {
    if (!(error instanceof TreeTooLargeError)) throw error
    // It may have taken the room that storing this needs.
    await stage.cell.remove()
    await writeTree(stage.cell.outside('project'), stage.before)
    return {
      ...known,
      ending: ending.kind === 'exited' ? { kind: 'too-large', excess: error.message } : ending,
      changes: [],
    }
  }
}

function assertCanBeParsed(changes: Change[]): void {
  const sizeOf = (change: Change): number =>
    change.kind !== 'deleted' && change.entry.type === 'file' && isScript(change.path) ? change.entry.content.length : 0
  if (changes.reduce((sum, change) => sum + sizeOf(change), 0) > MAX_SCRIPT_BYTES)
    throw new TreeTooLargeError(`more than ${MAX_SCRIPT_BYTES / 2 ** 20} MiB of new or changed scripts`)
}

/** A hunt's findings count even when the rest of its workspace is too large to keep. */
async function leftBehind({ cell, before }: Stage, inbox: Attempt['inbox']): Promise<Tree> {
  try {
    const left = withRelativeLinks(await readTree(cell.outside('project'), { unlock: true }), cell.inside('project'))
    return inbox?.laidOver(left) ?? left
  } catch (error) {
    if (inbox && error instanceof TreeTooLargeError) return overlay(before, inbox.files())
    throw error
  }
}

async function mentionsKey({ planned: { fixture } }: Stage, logs: string[]): Promise<boolean> {
  const app = fixture.app && path.basename(fixture.app.dir)
  const places = [
    ...[`tasks/${fixture.evalId}/key`, `${fixture.evalId}.eval.ts`],
    ...(app ? [`fixtures/apps/${app}`] : []),
    ...(fixture.hunt ? [GROUND_TRUTH_FILE] : []),
    ...(fixture.repository
      ? [`${fixture.repository.path}/`, `templates/${path.basename(fixture.templateDir ?? '')}`]
      : []),
  ]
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
