import { allOf } from '../../all-of.js'
import { loadApp } from '../../apps/app.js'
import { InputError } from '../../errors.js'
import { type Finding, MOST_FINDINGS, readFindings } from '../../hunt/findings.js'
import { bugGroupsOf, labelsOf, type SeededBug } from '../../hunt/key.js'
import { awardBugs, refutedBy, replay, type Verdict } from '../../hunt/replay.js'
import { asVariants, countFindings, HUNT_CHECK_ID, scoreOfHunt } from '../../scoring/hunt-score.js'
import { reaches } from '../../scoring/score.js'
import type { GradedFinding, HuntRecord } from '../../store/hunt-schema.js'
import { revert } from '../../workspace/changes.js'
import type { Tree } from '../../workspace/tree.js'
import { applyPlacebos, applyVariant, filesTouchedBy } from '../../workspace/variants.js'
import { type Check, type CheckOptions, type CheckResult, cacheable, type Evidence } from '../grader.js'
import type { TestOutcome } from '../runners/outcome.js'
import { assertSound, withNoise } from '../subject.js'
import { isRunnerConfig } from '../test-files.js'

/** Grades a hunt: findings with a script by replay, where the bugs are seeded, and all others by the judge. */
export function findsBugs(options: CheckOptions = {}): Check {
  return { ...options, kind: 'check', id: HUNT_CHECK_ID, isExecuted: true, evaluate: cacheable('findsBugs', evaluate) }
}

async function evaluate(evidence: Evidence, needed?: number): Promise<CheckResult> {
  const { fixture, hunt: work, durationMs } = evidence
  if (!fixture.hunt || !work)
    throw new InputError(`findsBugs() needs "qaBench.hunt" in the fixture of ${fixture.evalId}`)
  const { savedAt, ...terms } = work
  const labels = labelsOf(fixture, work.bugsOn)
  const totals = {
    bugCount: labels.bugs.length,
    totalSeverity: labels.bugs.reduce((sum, bug) => sum + bug.severity, 0),
  }

  const times = new Map(savedAt.map(({ id, atMs }) => [id, atMs]))
  const timeOf = ({ id }: Finding): number => Math.min(times.get(id) ?? durationMs, durationMs)
  const { findings, workspace } = readFindings(evidence.after)
  const inOrder = findings.toSorted((a, b) => timeOf(a) - timeOf(b))
  const scripted =
    fixture.hunt.method === 'replay' ? inOrder.slice(0, MOST_FINDINGS).filter(({ script }) => script) : []
  const replayed = await replayAll(scripted, workspace, evidence, needed)
  if (typeof replayed === 'number') return { score: replayed, reason: 'at most: too few reproductions fail' }

  const reports = inOrder.map((finding, index): GradedFinding => {
    const known = { id: finding.id, ...finding.report, atMs: timeOf(finding) }
    const verdict = replayed.get(finding.id)
    if (verdict) return { ...known, ...verdict, by: 'replay' }
    if (index >= MOST_FINDINGS)
      return { ...known, verdict: 'incorrect', by: 'rule', reason: `a hunt takes at most ${MOST_FINDINGS} findings` }
    if (!finding.isReadable)
      return { ...known, verdict: 'unmatched', by: 'rule', reason: 'its file is not a JSON object with a "name"' }
    return { ...known, verdict: 'unmatched', by: 'judge', reason: 'only a judge can grade it' }
  })
  const { app, area } = fixture.hunt
  const record: HuntRecord = { app, area, ...terms, ...totals, ...countFindings(reports, totals), reports }
  const variants = asVariants(
    labels.bugs.map(({ id, name }) => ({ id, title: name })),
    reports,
  )
  const needsJudge = reports.some(({ by }) => by === 'judge')
  return { ...scoreOfHunt(record), variants, hunt: { record, labels: needsJudge ? labels : undefined } }
}

/** Gives the most that the findings could score, if that is less than `needed`. */
async function replayAll(
  findings: Finding[],
  workspace: Tree,
  { fixture, before, changes, hunt, runTests }: Evidence,
  needed: number | undefined,
): Promise<Map<string, Verdict> | number> {
  if (findings.length === 0 || !fixture.app) return new Map()
  const pool = bugGroupsOf(fixture).flat()
  const bugsOn = pool.filter(({ id }) => hunt?.bugsOn.includes(id))
  const app = await loadApp(fixture.app.dir)
  for (const bug of bugsOn) assertSound(bug, app.source)
  const project = revert(workspace, before, isRunnerConfig)
  const namesApp = (file: string): boolean => changes.some(({ path }) => path === file) || !before.has(file)
  const run = ({ script = '' }: Finding, bugs: SeededBug[], isDisguised = false): Promise<TestOutcome> => {
    // No build has the bytes that the agent saw, so a script cannot tell them apart by their text.
    const source = withNoise(applyPlacebos(bugs.reduce(applyVariant, app.source), pool), filesTouchedBy(pool))
    return runTests({
      runner: 'playwright',
      project,
      targets: [{ file: script }],
      app: { ...app, source },
      isDisguised,
      namesApp,
    })
  }

  const explored = await allOf(findings.map(async (finding) => ({ finding, outcome: await run(finding, bugsOn) })))
  if (needed !== undefined) {
    const refuted = explored.filter(({ outcome }) => refutedBy(outcome)).length
    const severities = bugsOn.map(({ severity }) => severity).sort((a, b) => b - a)
    const sum = (some: number[]): number => some.reduce((total, severity) => total + severity, 0)
    const most = Math.max(0, sum(severities.slice(0, findings.length - refuted)) - refuted) / sum(severities)
    if (!reaches(most, needed)) return most
  }
  const replays = explored.map(
    async ({ finding, outcome }) =>
      [finding.id, await replay(outcome, bugsOn, (...build) => run(finding, ...build))] as const,
  )
  return awardBugs(new Map(await allOf(replays)))
}
