import { availableParallelism } from 'node:os'
import { allOf } from '../all-of.js'
import { InputError } from '../errors.js'
import { describeOutcome, type TestOutcome } from '../grading/runners/outcome.js'
import { oneLine } from '../text.js'
import { filterTree, type Tree } from '../workspace/tree.js'
import { withoutTest } from './code/without-test.js'
import { snapshotsOf } from './test-data.js'
import type { Workbench } from './workbench.js'

export interface Flaky {
  file: string
  /** Absent when the whole file was left out. */
  title?: string
}

export interface StableSuite {
  tree: Tree
  tests: string[]
  flaky: Flaky[]
  rounds: number
}

/** A quick suite is run more often, since rare failures need many runs to show. */
const ROUNDS = { fewest: 3, most: 10, withinMs: 20_000 }
/** A test is red when it fails this many times in a row. */
const TRIES = 6
const MOST_RED_SHOWN = 3

/** Runs the suite again and again, and takes out what does not always pass. It refuses a test that never does. */
export async function survey(bench: Workbench, start: Tree, allTests: string[]): Promise<StableSuite> {
  let tree = start
  let rounds = 0
  const flaky: Flaky[] = []
  const red = new Map<string, string>()

  async function examine(files: string[]): Promise<void> {
    const left = files.filter((file) => tree.has(file) && !red.has(file))
    if (left.length === 0 || red.size >= MOST_RED_SHOWN) return
    const outcome = await bench.run(tree, left)
    if (isGreen(outcome)) return
    if (outcome.kind === 'not-started') throw new InputError(`On a copy of the repository, ${describeOutcome(outcome)}`)
    const culprit = left.find(
      (file) => left.length === 1 || (outcome.kind === 'failed' && outcome.failure.file === file),
    )
    if (culprit === undefined) return void (await allOf(split(left, 2).map(examine)))
    if (rounds === 0 && (await isAlways(culprit, outcome))) red.set(culprit, describeOutcome(outcome))
    else leaveOut(culprit, titleOf(outcome))
    await examine(left)
  }

  async function isAlways(file: string, first: TestOutcome): Promise<boolean> {
    for (let tries = 1; tries < TRIES && first.kind !== 'hung'; tries++) {
      const again = await bench.run(tree, [file])
      if (again.kind !== first.kind || titleOf(again) !== titleOf(first)) return false
    }
    return true
  }

  function leaveOut(file: string, title: string | undefined): void {
    const snapshots = snapshotsOf(tree, file)
    // A snapshot that no test uses may fail a run in CI.
    const without = title !== undefined && snapshots.length === 0 ? withoutTest(tree, file, title) : undefined
    tree = without ?? filterTree(tree, (other) => other !== file && !snapshots.includes(other))
    flaky.push({ file, title: without && title })
  }

  const startedAt = performance.now()
  const hasTime = (): boolean => rounds < ROUNDS.most && performance.now() - startedAt < ROUNDS.withinMs
  for (; red.size === 0 && (rounds < ROUNDS.fewest || hasTime()); rounds++) {
    await allOf(split(allTests, availableParallelism()).map(examine))
  }
  if (red.size > 0) throw new InputError(explainRed(red))
  return { tree, tests: allTests.filter((file) => tree.has(file)), flaky, rounds }
}

export function isGreen({ kind }: TestOutcome): boolean {
  return kind === 'passed' || kind === 'empty'
}

export function split<Item>(items: Item[], parts: number): Item[][] {
  return Array.from({ length: parts }, (_, part) => items.filter((_, index) => index % parts === part))
}

function titleOf(outcome: TestOutcome): string | undefined {
  return outcome.kind === 'failed' ? outcome.failure.title : undefined
}

function explainRed(red: Map<string, string>): string {
  return [
    'Evals need a green suite, and these tests are red:',
    ...[...red].sort().map(([file, reason]) => `  ${oneLine(file)}: ${reason}`),
    'They ran on a copy without the network, .git, .env files, build output and what git ignores.',
    'Fix them, or leave their files out with --exclude <glob>.',
  ].join('\n')
}
