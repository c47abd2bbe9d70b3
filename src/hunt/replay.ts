import { allOf } from '../all-of.js'
import { describeOutcome, type TestOutcome } from '../grading/runners/outcome.js'
import type { GradedFinding } from '../store/hunt-schema.js'
import { byNaturalOrder } from '../text.js'
import type { SeededBug } from './key.js'

type Bug = Pick<SeededBug, 'id' | 'title' | 'severity'>

/** Runs one finding's script on a fresh app that has these bugs. */
export type RunOn<Seeded extends Bug> = (bugs: Seeded[], isDisguised?: boolean) => Promise<TestOutcome>

export type Replay =
  | { kind: 'refuted' | 'unexplained'; reason: string }
  /** Each of these bugs, when it is on alone, explains the failure. There is seldom more than one. */
  | { kind: 'shows'; bugs: Bug[] }

export type Verdict = Pick<GradedFinding, 'verdict' | 'reason' | 'bug'>

/** Only a failed assertion shows a bug. A crash or a hang says nothing about the app. */
export function refutedBy(explored: TestOutcome): Replay | undefined {
  if (explored.kind === 'failed') return undefined
  const reason =
    explored.kind === 'passed'
      ? 'its reproduction passes on the build that was explored'
      : `its reproduction does not run: ${describeOutcome(explored)}`
  return { kind: 'refuted', reason }
}

/**
 * Finds which bug a script shows, whatever other findings there are. Bugs mask each other, so each is tried alone.
 * A script that checks many things shows only the bug that stopped it on the explored build.
 */
export async function replay<Seeded extends Bug>(
  explored: TestOutcome,
  bugsOn: Seeded[],
  runOn: RunOn<Seeded>,
): Promise<Replay> {
  const refuted = refutedBy(explored)
  if (refuted) return refuted
  const healthy = await runOn([])
  if (healthy.kind !== 'passed') {
    return { kind: 'refuted', reason: `its reproduction fails on the healthy app too: ${describeOutcome(healthy)}` }
  }

  // "This page is not as I saw it" fails on any page that has a bug, without anybody having noticed one.
  const passesInDisguise = async (): Promise<boolean> => (await runOn(bugsOn, true)).kind === 'passed'
  if ((await passesInDisguise()) && (await passesInDisguise())) {
    return {
      kind: 'refuted',
      reason: 'its reproduction only compares with a copy: any change makes it pass, with the bug on',
    }
  }

  const alone = await allOf(bugsOn.map(async (bug) => ({ bug, outcome: await runOn([bug]) })))
  const failing = alone.filter(({ outcome }) => outcome.kind === 'failed')
  const likeness = ({ outcome }: (typeof alone)[number]): number => likenessOf(outcome, explored)
  const closest = failing.filter((each) => failing.every((other) => likeness(each) >= likeness(other)))
  // A failure unlike the first may have been a slow moment of the machine.
  const confirmed = await allOf(
    closest.map(async (each) => (likeness(each) > 0 || (await runOn([each.bug])).kind === 'failed' ? [each.bug] : [])),
  )
  const bugs = confirmed.flat()
  if (bugs.length === 0) return { kind: 'unexplained', reason: 'no single bug makes its reproduction fail' }

  const again = await runOn([])
  if (again.kind === 'passed') return { kind: 'shows', bugs }
  return { kind: 'refuted', reason: `its reproduction is flaky on the healthy app: ${describeOutcome(again)}` }
}

/** 2 for the same words at the same place, 1 for the same place, and otherwise 0. */
function likenessOf(a: TestOutcome, b: TestOutcome): number {
  if (a.kind !== 'failed' || b.kind !== 'failed') return 0
  if (a.failure.title !== b.failure.title || a.failure.thrownAt !== b.failure.thrownAt) return 0
  // The log of a retrying assertion depends on timing.
  const [first, second] = [a, b].map(({ failure }) => failure.message.split('Call log:')[0])
  return first === second ? 2 : 1
}

/**
 * Gives each bug to one finding. `replays` are in the order of filing, and a finding that shows one bug comes before
 * one that could be several. Findings that no build tells apart are one finding, however many bugs they could be.
 */
export function awardBugs(replays: ReadonlyMap<string, Replay>): Map<string, Verdict> {
  const verdicts = new Map<string, Verdict>()
  const [earnedBy, firstWith] = [new Map<string, string>(), new Map<string, string>()]
  const breadth = (replay: Replay): number => (replay.kind === 'shows' ? replay.bugs.length : 0)
  for (const [id, replay] of [...replays].sort(([, a], [, b]) => breadth(a) - breadth(b))) {
    if (replay.kind !== 'shows') {
      verdicts.set(id, { verdict: replay.kind === 'refuted' ? 'incorrect' : 'unmatched', reason: replay.reason })
      continue
    }
    const bugs = replay.bugs.toSorted((a, b) => b.severity - a.severity || byNaturalOrder(a.id, b.id))
    const signature = bugs.map((bug) => bug.id).join()
    const free = firstWith.has(signature) ? undefined : bugs.find((bug) => !earnedBy.has(bug.id))
    if (!free) {
      const original = firstWith.get(signature) ?? earnedBy.get(bugs[0]?.id ?? '')
      verdicts.set(id, { verdict: 'duplicate', reason: `it shows the same bug as ${original}` })
      continue
    }
    firstWith.set(signature, id)
    earnedBy.set(free.id, id)
    const bug = { id: free.id, title: free.title, severity: free.severity }
    verdicts.set(id, { verdict: 'correct', reason: 'its reproduction fails with this bug alone', bug })
  }
  return verdicts
}
