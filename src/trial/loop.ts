import { readFile } from 'node:fs/promises'
import { Activity } from '../accounting/activity.js'
import { sumOfUsage } from '../accounting/token-usage.js'
import { repairsFor } from '../context/evidence.js'
import { splitMode } from '../context/modes.js'
import { doubtsAbout } from '../context/pack.js'
import { feedbackText } from '../context/wording.js'
import type { ContextWork, EvidenceEntry } from '../store/context-schema.js'
import { readEvents } from '../store/events.js'
import { joinLoopLogs, keepLoop, loopCase, verifiedOnce } from '../store/loops.js'
import type { Observation } from '../store/observation-schema.js'
import { caseFiles } from '../store/run-folder.js'
import { writeTrajectory } from '../store/trajectory.js'
import { readWork, type Work } from '../store/work.js'
import { hashTree } from '../workspace/tree.js'
import { LABELLED_WARNINGS, warningsOf } from './artifacts.js'
import { performBriefed, treeLeftBy } from './briefing.js'
import type { Performed, Stage } from './perform.js'
import { verify } from './verify.js'

/** Lets the agent work in its context mode: once, or until the harness has decided. A hunt has no tests to loop on. */
export async function performInMode(stage: Stage): Promise<Performed> {
  const loops = splitMode(stage.trial.agent).mode === 'loop-enabled-harness' && !stage.planned.fixture.hunt
  return loops ? performInLoop(stage) : performBriefed(stage, stage.before)
}

async function performInLoop(stage: Stage): Promise<Performed> {
  const { trial, before } = stage
  const { runDir, maxLoops } = stage.facilities.execution
  const [attempts, ledger, seen]: [Work[], EvidenceEntry[], Set<string>] = [[], [], new Set()]
  let [tree, feedback] = [before, undefined as string | undefined]

  for (let number = 1; ; number++) {
    const attemptCase = loopCase(trial.caseId, number)
    // A calibration agent is free, and its solution may have changed since.
    let work = trial.play ? undefined : await readWork(runDir, attemptCase)
    if (work?.inputHash !== hashTree(before)) {
      const performed = await performBriefed(stage, tree, feedback)
      if (performed.kind !== 'worked') return performed
      work = performed.work
      await keepLoop(runDir, trial.caseId, number, work)
    }
    attempts.push(work)
    const last = work
    const end = async (ending: NonNullable<ContextWork['loop']>['ending']): Promise<Performed> => {
      const context = { pack: attempts[0]?.context?.pack, ledger, loop: { attempts: number, ending } }
      return { kind: 'worked', work: { ...(await joinAttempts(stage, attempts, last)), context } }
    }
    if (work.ending.kind !== 'exited') return end('agent-failed')

    const firstPack = attempts[0]?.context?.pack
    if (number === 1 && firstPack) ledger.push(...doubtsAbout(firstPack, before))
    tree = treeLeftBy(work, before)
    const treeHash = hashTree(tree)
    if (seen.has(treeHash)) {
      ledger.push({
        kind: 'review',
        cause: 'no-progress',
        treeHash,
        detail: `attempt ${number} left what an earlier one had`,
      })
      return end('no-progress')
    }
    seen.add(treeHash)
    ledger.push(...(await verifiedOnce(runDir, attemptCase, () => verify(stage, tree, firstPack))))
    const repairs = repairsFor(ledger, treeHash)
    if (repairs.length === 0) return end('decided')
    if (number >= maxLoops) return end('loop-limit')
    feedback = feedbackText(repairs, number + 1, maxLoops)
  }
}

/** The last attempt's files and ending, with the time, tokens and events of all. */
async function joinAttempts(stage: Stage, attempts: Work[], last: Work): Promise<Work> {
  await joinLoopLogs(stage.facilities.execution.runDir, stage.trial.caseId, attempts.length)
  const observations = attempts.flatMap(({ observation }) => observation ?? [])
  const observation = last.observation && (await joinObservations(stage, observations, last.observation))
  const changed = last.changes.map(({ path }) => path)
  const ofSingles = attempts.flatMap(({ warnings }) => warnings).filter((each) => !LABELLED_WARNINGS.includes(each))
  return {
    ...last,
    observation,
    durationMs: attempts.reduce((sum, { durationMs }) => sum + durationMs, 0),
    warnings: [...new Set([...ofSingles, ...warningsOf(stage.planned.fixture.mode, changed, observation)])],
  }
}

async function joinObservations(
  { trial, facilities, cell }: Stage,
  all: Observation[],
  last: Observation,
): Promise<Observation> {
  const { sessionId } = facilities.attemptSetting(cell)
  const files = caseFiles(facilities.execution.runDir, trial.caseId)
  const agent = facilities.execution.agents.find(({ name }) => name === trial.agent)
  const activity = new Activity()
  for await (const event of readEvents(files.events)) activity.add(event)
  const tokenUsage = sumOfUsage(all.map((each) => each.tokenUsage))
  const { model } = last.telemetry
  await writeTrajectory(files.trajectory, {
    sessionId,
    agent: { name: trial.agent, version: (agent?.kind === 'command' && agent.version) || null, model },
    prompt: await readFile(files.prompt, 'utf8'),
    events: readEvents(files.events),
    usage: tokenUsage,
    notes: 'The attempts of a repair loop, in a row. The folder loops/ has each with its own prompt.',
  })
  const malformed = all.reduce((sum, { telemetry }) => sum + telemetry.malformedJsonLines, 0)
  return { ...last, tokenUsage, telemetry: activity.telemetry(model, malformed) }
}
