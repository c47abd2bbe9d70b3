import type { Cell } from '../../sandbox/cell.js'
import type { Tree } from '../../workspace/tree.js'

export interface TestTarget {
  /** Relative to the project. */
  file: string
  line?: number
}

export interface DriverInput {
  cell: Cell
  project: Tree
  targets: TestTarget[]
  /** Our reporter, as the runner sees it. */
  reporter: string
}

/** How to start one test runner so that it stops at the first failure and never retries. */
export interface Driver {
  packageName: string
  /** Relative to this folder. */
  reporterScript: string
  otherScripts?: string[]
  prepare(input: DriverInput): { files: Record<string, string>; arguments: string[] }
}

export function findConfig(project: Tree, ...names: string[]): string | undefined {
  const candidates = names.flatMap((name) =>
    ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((end) => `${name}.config.${end}`),
  )
  return candidates.find((file) => project.has(file))
}
