import { loadApp } from '../apps/app.js'
import { conductOf } from '../context/conduct.js'
import { entriesOn, lastTestRun } from '../context/evidence.js'
import { inspectWork, type VisibleTests } from '../context/policy.js'
import { runVisibleTests } from '../context/visible-tests.js'
import { isRunnerConfig } from '../grading/test-files.js'
import { plainAnswerIn } from '../judge/request.js'
import { Redactor } from '../sandbox/redact.js'
import type { ContextPack, EvidenceEntry } from '../store/context-schema.js'
import { readEvents } from '../store/events.js'
import { loopCase } from '../store/loops.js'
import { caseFiles } from '../store/run-folder.js'
import type { Work } from '../store/work.js'
import { revert } from '../workspace/changes.js'
import { declaredDependencies } from '../workspace/dependencies.js'
import { hashTree, type Tree } from '../workspace/tree.js'
import { treeLeftBy } from './briefing.js'
import type { Stage } from './perform.js'
import type { Assessment } from './records.js'

type Setting = Omit<Stage, 'cell'>

/** Checks a state of the workspace with what its agent could see, and gives the ledger's entries for it. */
export async function verify(stage: Setting, after: Tree, pack: ContextPack | undefined): Promise<EvidenceEntry[]> {
  const { fixture } = stage.planned
  const rules = { hints: fixture.contextHints, editBoundary: pack?.editBoundary, needsChange: fixture.mode !== 'plan' }
  const entries = await inspectWork({
    before: stage.before,
    after,
    ...rules,
    runVisibleTests: (tree) => testsOn(stage, tree),
  })
  const redactor = new Redactor(stage.facilities.execution.secrets)
  return entries.map((entry) => ({ ...entry, detail: redactor.text(entry.detail) }))
}

async function testsOn({ planned: { fixture }, facilities, before }: Setting, tree: Tree): Promise<VisibleTests> {
  if (fixture.mode === 'plan' || fixture.mode === 'report')
    return { outcome: 'unavailable', detail: `tests cannot verify a ${fixture.mode}` }
  const { host, visibleTestSeconds } = facilities.execution
  const app = fixture.app && (await loadApp(fixture.app.dir, fixture.app.bugs))
  return facilities.runningTests(() =>
    runVisibleTests(revert(tree, before, isRunnerConfig), {
      ...{ host, app, signal: facilities.signal, limitSeconds: visibleTestSeconds },
      install: (cell) => facilities.install(cell, declaredDependencies(before), 'grader'),
    }),
  )
}

/** How the agent went about it. Work that it finished is verified here, unless its loop has done that. */
export async function assess(stage: Setting, work: Work): Promise<Assessment> {
  const { planned, trial, before } = stage
  const { runDir, comparesModes } = stage.facilities.execution
  const { observation, context: { pack, loop, ledger: stored = [] } = {} } = work
  // Calibration agents run on every save and in every validation, where nobody asks how they went about it.
  if (!observation && !comparesModes && !work.context) return {}

  const after = treeLeftBy(work, before)
  const isOpen =
    work.ending.kind === 'exited' && !planned.fixture.hunt && !lastTestRun(entriesOn(stored, hashTree(after)))
  const ledger = [...stored, ...(isOpen ? await verify(stage, after, pack) : [])]
  const files = caseFiles(runDir, trial.caseId)
  const hasEvents = Boolean(observation?.telemetry.eventCount)
  const closingMessage =
    hasEvents || !observation ? observation?.finalAnswer : await closingWordsOf(stage, loop?.attempts)
  return conductOf({
    ...{ fixture: planned.fixture, before, after, pack, loop, ledger },
    closingMessage: work.ending.kind === 'exited' ? (closingMessage ?? undefined) : undefined,
    events: hasEvents ? readEvents(files.events) : undefined,
  })
}

const CLOSING_LINES = 5

/** An agent without events has no final answer, only the end of what its last attempt printed. */
async function closingWordsOf({ trial, facilities }: Setting, attempts: number | undefined): Promise<string> {
  const caseId = attempts === undefined ? trial.caseId : loopCase(trial.caseId, attempts)
  const printed = await plainAnswerIn(caseFiles(facilities.execution.runDir, caseId).transcript)
  const prose = printed.split('\n').filter((line) => line.trim() && !line.startsWith('{'))
  return prose.slice(-CLOSING_LINES).join('\n')
}
