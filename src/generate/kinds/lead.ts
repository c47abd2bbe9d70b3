import type { Difficulty } from '../../catalog/vocabulary.js'
import { sha256, type Tree } from '../../workspace/tree.js'
import type { Mutant } from '../code/mutants.js'
import type { Coverage } from '../coverage.js'
import type { Snapshot } from '../repository/open.js'
import type { StableSuite } from '../survey.js'
import type { Workbench } from '../workbench.js'

export const KINDS = ['authoring', 'root-cause', 'regression'] as const

export type Kind = (typeof KINDS)[number]

/** All that evals are made from. Its tree is the one without flaky tests. */
export interface Material extends Snapshot, StableSuite {
  bench: Workbench
  coverage: Coverage
  seed: number
  /** The tests run only with a published build of the package among their packages. */
  hasBuildOfItself: boolean
  mutantsIn(file: string): Promise<Mutant[]>
}

/** A module, a function or a commit that may give an eval, or that plainly cannot. */
export type Lead = { subject: string } & ({ pursue(): Promise<Draft | Drop> } | Drop)

/** An eval that is yet to be validated. */
export interface Draft {
  status: 'drafted'
  kind: Kind
  /** A person who is handed the task sees it, so it gives nothing away. */
  id: string
  name: string
  task: string
  difficulty: Difficulty
  /** What the difficulty was taken from. */
  measures: Record<string, number | boolean>
  workspace: Tree
  key: Tree
  log?: string
  /** The arguments of `grade()`, as code. */
  graders: string[]
}

export interface Drop {
  status: 'dropped'
  /** The same words for the same cause, so that drops can be counted. */
  reason: string
}

export function drop(reason: string): Drop {
  return { status: 'dropped', reason }
}

/** An item's place depends on the seed and its own key alone, and not on the other items or on timing. */
export function shuffled<Item>(items: Item[], seed: number, keyOf: (item: Item) => string): Item[] {
  return items
    .map((item) => ({ item, rank: sha256(`${seed} ${keyOf(item)}`) }))
    .sort((a, b) => a.rank.localeCompare(b.rank, 'en'))
    .map(({ item }) => item)
}

/** The first of each group, then the second of each, and so on. */
export function interleaved<Item>(groups: Item[][]): Item[] {
  return groups
    .flatMap((group) => group.map((item, index) => ({ item, index })))
    .sort((a, b) => a.index - b.index)
    .map(({ item }) => item)
}

/** One step up for each thing that makes a task harder. `max` takes traps that only an author can lay. */
export function difficultyOf(...hardeners: boolean[]): Difficulty {
  return (['low', 'medium', 'high'] as const)[hardeners.filter(Boolean).length] ?? 'ultra'
}
