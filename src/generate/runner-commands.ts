import path from 'node:path'

import { z } from 'zod'
import { shellQuote } from '../agents/command-template.js'
import type { TestSetup } from '../catalog/repository.js'
import { InputError } from '../errors.js'
import { parseJson } from '../grading/checks/states-facts.js'
import { isTestFile, matcherOf } from '../grading/test-files.js'
import { isInside } from '../paths.js'
import type { Cell } from '../sandbox/cell.js'
import { oneLine } from '../text.js'
import { type Tree, textOf } from '../workspace/tree.js'
import type { Snapshot } from './repository/open.js'
import { RUNNER_NAMES, usesNodeTest } from './repository/test-setup.js'
import type { Workbench } from './workbench.js'

const ENTRIES = { vitest: 'vitest/vitest.mjs', jest: 'jest/bin/jest.js' }

/** What `node --test` runs when it is given no file. */
const NODE_PATTERNS = ['**/test/**', '**/test.*', '**/test-*', '**/*{.,-,_}test.*']

const LIST_FLAGS = { vitest: ['list', '--filesOnly', '--json'], jest: ['--listTests', '--json', '--watchman=false'] }

const listingSchema = z.array(z.union([z.string(), z.object({ file: z.string() }).transform(({ file }) => file)]))

function flagsOf({ config, runnerArguments }: TestSetup): string[] {
  return [...(config ? [`--config=${config}`] : []), ...runnerArguments]
}

function startOf(setup: TestSetup, cell: Cell): string[] {
  return setup.runner === 'node' ? ['--test'] : [cell.inside('node_modules', ENTRIES[setup.runner])]
}

/** The command line for a person or an agent, from the top of the workspace. */
export function commandFor(setup: TestSetup, files: string[]): string {
  const { runner, dir, variables, nodeArguments } = setup
  const start =
    runner === 'node'
      ? ['node', ...nodeArguments, '--test']
      : nodeArguments.length > 0
        ? ['node', ...nodeArguments, path.posix.relative(dir, `node_modules/${ENTRIES[runner]}`)]
        : ['npx', runner]
  const words = [
    ...start,
    ...(runner === 'vitest' ? ['run'] : []),
    ...flagsOf(setup),
    ...files.map((file) => path.posix.relative(dir, file)),
  ]
  const plain = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellQuote(word))
  const line = [
    ...Object.entries(variables).map(([name, value]) => `${name}=${plain(value)}`),
    ...words.map(plain),
  ].join(' ')
  return dir === '.' ? line : `cd ${plain(dir)} && ${line}`
}

/** The package's test files, as its runner finds them. */
export async function listTests(bench: Workbench, { tree, repository, testPatterns }: Snapshot): Promise<string[]> {
  const setup = repository.tests
  const listed =
    setup.runner === 'node'
      ? nodeTestsIn(tree, setup, testPatterns)
      : await askRunner(bench, tree, LIST_FLAGS[setup.runner], listingSchema)
  // A source file with tests of its own inside cannot be parted from them.
  const isOwn = (file: string): boolean =>
    tree.has(file) && isInside(file, repository.package) && !textOf(tree, file)?.includes('import.meta.vitest')
  return [...new Set(listed)].filter(isOwn).sort()
}

function nodeTestsIn(tree: Tree, { dir, nodeArguments }: TestSetup, patterns: string[]): string[] {
  const given = patterns.map((pattern) => pattern.replace(/^\.\/|\/$/g, '')).flatMap((glob) => [glob, `${glob}/**`])
  const matches = matcherOf(given.length > 0 ? given : NODE_PATTERNS)
  const runsTypeScript = given.length > 0 || nodeArguments.length > 0 || 'typescript' in process.features
  return [...tree.keys()]
    .filter((file) => matches(path.posix.relative(dir, file)) && (runsTypeScript || !/\.[cm]?tsx?$/.test(file)))
    .filter((file) => isTestFile(file) || usesNodeTest(tree, file))
}

/** The JSON that Vitest or Jest prints when it is started with `question`. */
export async function askRunner<Answer>(
  bench: Workbench,
  tree: Tree,
  question: string[],
  schema: z.ZodType<Answer>,
): Promise<Answer> {
  const setup = bench.repository.tests
  const { stdout, stderr } = await bench.print(tree, (cell) => [
    ...startOf(setup, cell),
    ...question,
    ...flagsOf(setup),
  ])
  // A config may print something first.
  const answer = schema.safeParse(
    parseJson(stdout.slice(Math.max(0, stdout.search(/^(\[\s*["{\]]|\{\n {2}"configs")/m)))),
  )
  if (answer.success) return answer.data
  const reason = oneLine((stderr || stdout).replace(/^\s+at .*$/gm, ''), 600)
  throw new InputError(`${RUNNER_NAMES[setup.runner]} does not start on a copy of the repository: ${reason}`)
}

/** What the runner itself prints on a red run, without the times that differ from one to the next. */
export async function failureLog(bench: Workbench, tree: Tree, files: string[]): Promise<string | undefined> {
  const setup = bench.repository.tests
  const flags = {
    vitest: [
      'run',
      '--reporter=default',
      '--maxWorkers=1',
      '--coverage.enabled=false',
      '--typecheck.enabled=false',
      '--slowTestThreshold=1000000',
    ],
    jest: [
      '--reporters=default',
      '--ci',
      '--runInBand',
      '--coverage=false',
      '--watchman=false',
      '--verbose=false',
      '--runTestsByPath',
    ],
    node: ['--test-reporter=spec', '--test-concurrency=1'],
  }[setup.runner]
  const { isGreen, stdout, stderr } = await bench.print(tree, (cell) => [
    ...[...startOf(setup, cell), ...flags.slice(0, 1), ...flagsOf(setup), ...flags.slice(1)],
    ...files.map((file) => cell.inside('project', file)),
  ])
  if (isGreen) return undefined
  const log = `${stdout}\n${stderr}`
    .replace(/^\s*(Start at|Duration|Time:|ℹ duration_ms|at .*\bnode:internal|\(node:\d+\)).*\n/gm, '')
    .replace(/ (\([\d.]+ ?m?s\)|\d+ms)$/gm, '')
  return `$ ${commandFor(setup, files)}\n\n${log.trim()}\n`
}
