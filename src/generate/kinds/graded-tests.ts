import path from 'node:path'
import { escapePath } from 'tinyglobby'
import type { Evidence } from '../../grading/grader.js'
import { noSourceReading } from '../../grading/guards/no-source-reading.js'
import { standardGuards } from '../../grading/guards/standard.js'
import type { TestOutcome } from '../../grading/runners/outcome.js'
import { isTestFile, matcherOf } from '../../grading/test-files.js'
import { toJson } from '../../store/run-folder.js'
import { diffTrees } from '../../workspace/changes.js'
import { overlay, type Tree, textFile } from '../../workspace/tree.js'
import { withText } from '../../workspace/variants.js'
import { REWRITES } from '../code/rewrites.js'
import { plainText, sourceIn } from '../code/source-file.js'
import { call, literal } from '../eval-file.js'
import { RUNNER_NAMES } from '../repository/test-setup.js'
import { type Drop, drop, type Material } from './lead.js'

export const TEST_GLOBS = ['**/*.{test,spec}.*', '**/{test,tests,__tests__,__mocks__,__snapshots__}/**']

export const NEW_DATA = ['**/{__fixtures__,fixtures,testdata,test-data}/**', '**/*.{json,csv,tsv,yaml,yml,xml,snap}']

/** A repository's own scripts leave these behind. */
export const TOOL_OUTPUT = ['**/{coverage,dist,build,out,.nyc_output,.turbo,.cache}/**', '**/.eslintcache']

export const RULES_FOR_TESTS = `Change nothing but tests and their data, and put any new helper in a folder named test or __fixtures__. Test behaviour: never read the source as text. Do not skip tests, sleep for a fixed time, loosen an existing assertion, swallow a failed one or write one that cannot fail. There is no network when the tests are graded.`

/** A task that asks for tests of some source files. */
export interface TestTask {
  workspace: Tree
  reference: Tree
  /** The test files of the reference. */
  tests: string[]
  sources: string[]
}

export function inFolder(folder: string, tree: Tree): Tree {
  return new Map([...tree].map(([file, entry]) => [`${folder}/${file}`, entry]))
}

export function runVariant(
  material: Material,
  tree: Tree,
  texts: Map<string, string>,
  tests: string[],
): Promise<TestOutcome> {
  return material.bench.runBuggy(
    [...texts].reduce((built, [file, text]) => withText(built, file, text), tree),
    tests,
  )
}

/** The files of a variant that replaces whole source files. */
export function wholeFileVariant(id: string, title: string, texts: Map<string, string>): Tree {
  const edits = [...texts.keys()].map((file, index) => ({ file, from: `${id}-${index + 1}${path.extname(file)}` }))
  const contents = edits.map(({ file, from }) => [from, textFile(texts.get(file) ?? '')] as const)
  return new Map([[`${id}.json`, textFile(toJson({ title, edits }))], ...contents])
}

/** The key's `refactors/`: the rewrites that change something, and that the reference survives. */
export async function refactorsFor(
  material: Material,
  { workspace, reference, tests, sources }: TestTask,
): Promise<Tree | Drop> {
  const solved = overlay(workspace, reference)
  const parsed = sources.map((file) => sourceIn(solved, file))
  const survived: Tree[] = []
  for (const { id, title, apply } of REWRITES) {
    const texts = new Map(parsed.map((source) => [source.file, apply(source)]))
    if (parsed.every(({ file, text }) => texts.get(file) === text)) continue
    const { kind } = await runVariant(material, solved, texts, tests)
    if (kind === 'passed') survived.push(wholeFileVariant(id, title, texts))
  }
  return survived.length > 0
    ? inFolder('refactors', overlay(...survived))
    : drop('no harmless rewrite of the source is both possible and survived')
}

/** An agent is not held to a guard that the repository's own tests trip. */
export async function gradersFor({ repository }: Material, task: TestTask): Promise<string[] | Drop> {
  const { workspace: before, reference, tests, sources } = task
  const after = overlay(before, reference)
  const evidence = { before, after, changes: diffTrees(before, after) } as Evidence
  if ((await noSourceReading(sources).inspect(evidence)).length > 0) return drop('its tests read the source as text')
  const waived: string[] = []
  for (const guard of standardGuards()) if ((await guard.inspect(evidence)).length > 0) waived.push(guard.id)

  const isCommon = matcherOf(TEST_GLOBS)
  const editable = [
    ...TEST_GLOBS,
    ...[...reference.keys()].filter((file) => !isCommon(file)).map((file) => escapePath(file)),
  ]
  const named = tests.every(isTestFile) ? undefined : tests.map((file) => escapePath(file))
  return [
    call('testsCatchBugs', { runner: repository.tests.runner, tests: named, metric: 'coverage' }),
    `...standardGuards()${waived.length > 0 ? `.filter(({ id }) => !${literal(waived)}.includes(id))` : ''}`,
    call('noSourceReading', sources),
    call('onlyEdits', editable, { mayAdd: [...NEW_DATA, ...TOOL_OUTPUT] }),
  ]
}

export function largestOf(files: string[], tree: Tree): string {
  return files.toSorted((a, b) => plainText(tree, b).length - plainText(tree, a).length)[0] ?? ''
}

export function whereToWrite(file: string, { tests }: TestTask, { repository }: Material): string {
  return `with ${RUNNER_NAMES[repository.tests.runner]}, in ${file}${tests.every(isTestFile) ? '' : ' (a file of another name is not graded)'}`
}
