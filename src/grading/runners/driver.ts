import type { TestSetup } from '../../catalog/repository.js'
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
  setup?: TestSetup
  cacheDir?: string
}

/** How to start one test runner so that it stops at the first failure and never retries. */
export interface Driver {
  packageName: string
  /** Relative to this folder. */
  reporterScript: string
  otherScripts?: string[]
  prepare(input: DriverInput): { files: Record<string, string>; arguments: string[] }
}

/** The command that starts Node with `args` as a repository's own test script would. */
export function nodeCommand(cell: Cell, setup: TestSetup | undefined, args: string[]): string[] {
  if (!setup) return [process.execPath, ...args]
  const variables = Object.entries(setup.variables).map(([name, value]) => `${name}=${value}`)
  const inFolder = ['/bin/sh', '-c', 'cd "$0" && exec env "$@"', cell.inside('project', setup.dir)]
  return [...inFolder, ...variables, process.execPath, ...setup.nodeArguments, ...args]
}
