import path from 'node:path'
import { z } from 'zod'
import type { TestSetup } from '../../catalog/repository.js'
import { scriptsIn, scriptsRunBy } from '../../context/project.js'
import { InputError } from '../../errors.js'
import { isTestSide } from '../../grading/test-files.js'
import { parseObject } from '../../json-file.js'
import { displayPath, isInside } from '../../paths.js'
import { simpleCommands } from '../../sandbox/shell-commands.js'
import { isScript } from '../../syntax.js'
import { listSome } from '../../text.js'
import { declaredDependencies } from '../../workspace/dependencies.js'
import { installedVersion } from '../../workspace/supply.js'
import { type Tree, textOf } from '../../workspace/tree.js'
import { foldersAround } from './packages.js'

export type Runner = TestSetup['runner']

export const RUNNER_NAMES: Record<Runner, string> = { vitest: 'Vitest', jest: 'Jest', node: 'node:test' }

/** Older ones lack the reporter hooks or the flags that grading uses. */
const OLDEST_MAJOR = { vitest: 3, jest: 24 }

const OTHER_RUNNER = /^(_?mocha|ava|tape?|jasmine|uvu|karma|qunit|lab|playwright|cypress|react-scripts|bun|deno|ng)$/

/** The flags, of Node and of each runner, that change how tests load. */
const KEPT_FLAGS = {
  node: /^(-r|-C|--(import|require|loader|conditions|expose[-_]gc|no-warnings|enable-source-maps|experimental-(?!test-coverage).+))$/,
  vitest: /^--(globals|dom|environment|dir|root|pool|mode|testTimeout)$/,
  jest: /^--(env|testEnvironment|rootDir|testTimeout)$/,
}
const TAKES_VALUE =
  /^(-[rCc]|--(import|require|(experimental-)?loader|conditions|config|env(-file.*)?|(testE|e)nvironment|dir|root(Dir)?|pool|mode|testTimeout|test-(reporter.*|concurrency|timeout|(name|skip)-pattern|coverage-.+|shard|isolation|global-setup)))$/

interface Command {
  runner: Runner
  /** Before the runner's name, and after it. */
  before: string[]
  after: string[]
}

export function findTestSetup(
  tree: Tree,
  root: string,
  packageDir: string,
  wanted: Runner | undefined,
): { setup: TestSetup; testPatterns: string[] } {
  const folders = foldersAround(packageDir)
  const scripted = folders.map((dir) => ({
    dir,
    commands: testCommandsIn(textOf(tree, path.posix.join(dir, 'package.json'))),
  }))
  const [found] = scripted.flatMap(({ dir, commands }) =>
    commands.flatMap((words) => {
      const command = commandOf(words)
      return command && command.runner === (wanted ?? command.runner) ? { dir, ...command } : []
    }),
  )
  const other = scripted[0]?.commands
    .flat()
    .map((word) => path.basename(word))
    .find((word) => OTHER_RUNNER.test(word))
  const isOwn = found?.dir === packageDir
  const runner = wanted ?? (isOwn || !other ? (found?.runner ?? runnerInUse(tree, packageDir)) : undefined)
  const place = path.join(root, packageDir)
  if (!runner) throw new InputError(explainNoRunner(tree, packageDir, displayPath(place), other))
  assertInstalled(runner, place)

  const { before = [], after = [] } = found ?? {}
  const configured = folders.find((dir) => configIn(tree, dir, runner))
  // Jest finds its config by itself. Vitest would look beyond the workspace, so it is told.
  const nearest = runner === 'vitest' && configured !== undefined ? configIn(tree, configured, runner) : undefined
  const listsProjects = nearest !== undefined && /\bprojects\b/.test(textOf(tree, nearest) ?? '')
  const dir = (listsProjects || configured === packageDir ? configured : (found?.dir ?? configured)) ?? packageDir
  const config = flagValue(after, ['--config', '-c']) ?? (nearest && path.posix.relative(dir, nearest))
  const assignments = before.flatMap((word) => {
    const [, name, value] = /^(\w+)=([^$`]*)$/.exec(word) ?? []
    return name ? [[name, value ?? ''] as const] : []
  })
  const loader = runner === 'node' && before.includes('tsx') && !before.includes('node') ? ['--import=tsx'] : []
  const nodeArguments = [...loader, ...keptFlags(runner === 'node' ? [...before, ...after] : before, KEPT_FLAGS.node)]
  const runnerArguments = runner === 'node' ? [] : keptFlags(after, KEPT_FLAGS[runner])
  const operands = after.filter((word, index) => !word.startsWith('-') && !TAKES_VALUE.test(after[index - 1] ?? ''))
  return {
    setup: { runner, dir, config, variables: Object.fromEntries(assignments), nodeArguments, runnerArguments },
    testPatterns: runner === 'node' ? operands : [],
  }
}

/** The commands of the script `test`, of those that it runs, and then of any other that is named like it. */
function testCommandsIn(manifest: string | undefined): string[][] {
  const scripts = scriptsIn(manifest)
  const ranByTest = new Set(['test'])
  for (const name of ranByTest) for (const next of scriptsRunBy(scripts[name] ?? '')) ranByTest.add(next)
  const names = new Set([...ranByTest, ...Object.keys(scripts).filter((name) => /^(test|unit)\b/.test(name))])
  return [...names].flatMap((name) => simpleCommands(scripts[name] ?? '', {}).map(({ words }) => words))
}

function commandOf(words: string[]): Command | undefined {
  const index = words.findIndex((word) => /(^|\/)(vitest(\.mjs)?|jest(\.js)?|borp)$|^--test$/.test(word))
  const word = words[index]
  if (word === undefined) return undefined
  const runner = /vitest[^/]*$/.test(word) ? 'vitest' : /jest[^/]*$/.test(word) ? 'jest' : 'node'
  return { runner, before: words.slice(0, index), after: word.endsWith('borp') ? [] : words.slice(index + 1) }
}

function runnerInUse(tree: Tree, packageDir: string): Runner | undefined {
  if ([...tree.keys()].some((file) => isInside(file, packageDir) && usesNodeTest(tree, file))) return 'node'
  const declared = foldersAround(packageDir).flatMap((dir) => declaredDependencies(tree, dir))
  return declared.find((name) => name === 'vitest' || name === 'jest')
}

export function usesNodeTest(tree: Tree, file: string): boolean {
  return isScript(file) && /['"]node:test['"]/.test(textOf(tree, file) ?? '')
}

function explainNoRunner(tree: Tree, packageDir: string, place: string, other: string | undefined): string {
  const supported = 'Evals can be generated only from tests that run on Vitest, Jest or node:test'
  if (other) return `The tests of ${place} run on ${other}. ${supported}. If some do, name that runner with --runner.`
  const files = [...tree.keys()].filter((file) => isInside(file, packageDir))
  const packages = files
    .filter((file) => file.endsWith('/package.json'))
    .map(path.posix.dirname)
    .filter((dir) => dir !== packageDir)
  if (!files.some(isTestSide)) return `${place} has no tests. ${supported}: write some, or choose another repository.`
  if (packages.length > 0)
    return `${place} has no test runner of its own. Give the folder of one of its packages: ${listSome(packages)}.`
  return `No script of ${place} names a test runner. ${supported}. If they do, name the runner with --runner.`
}

function assertInstalled(runner: Runner, place: string): void {
  if (runner === 'node') return
  const version = installedVersion(runner, place)
  const name = RUNNER_NAMES[runner]
  if (version === undefined) {
    throw new InputError(
      `${name} is not in a node_modules of ${displayPath(place)}. Install its packages first, as with "npm ci".`,
    )
  }
  if (Number.parseInt(version, 10) < OLDEST_MAJOR[runner]) {
    throw new InputError(
      `${displayPath(place)} has ${name} ${version}. Upgrade it: grading takes ${OLDEST_MAJOR[runner]} or newer.`,
    )
  }
}

function configIn(tree: Tree, dir: string, runner: Runner): string | undefined {
  const tools = { vitest: ['vitest', 'vite'], jest: ['jest'], node: [] }[runner]
  const names = tools.flatMap((tool) =>
    ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'].map((end) => `${tool}.config.${end}`),
  )
  const manifest = parseObject(textOf(tree, path.posix.join(dir, 'package.json')))
  if (runner === 'jest' && z.object({ jest: z.object({}) }).safeParse(manifest).success) names.push('package.json')
  return names.map((name) => path.posix.join(dir, name)).find((file) => tree.has(file))
}

function keptFlags(words: string[], flags: RegExp): string[] {
  return words.flatMap((word, index) => {
    if (!flags.test(word.split('=')[0] ?? '')) return []
    return TAKES_VALUE.test(word) ? [word, words[index + 1] ?? ''] : [word]
  })
}

function flagValue(words: string[], flags: string[]): string | undefined {
  const spread = words.flatMap((word) => (word.startsWith('-') ? word.split(/=(.*)/s, 2) : word))
  return spread.find((_, index) => flags.includes(spread[index - 1] ?? ''))
}
