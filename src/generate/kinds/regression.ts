import { stripVTControlCharacters } from 'node:util'
import { diffLines } from 'diff'
import { isTestFile, isTestSide } from '../../grading/test-files.js'
import { oneLine } from '../../text.js'
import { skipAll } from '../../validate/tampering.js'
import { revert } from '../../workspace/changes.js'
import { filterTree, overlay } from '../../workspace/tree.js'
import { withText } from '../../workspace/variants.js'
import { publicNamesIn } from '../code/public-names.js'
import { functionAround, lineOf, plainText, type SourceFile, sourceIn } from '../code/source-file.js'
import { isSource } from '../coverage.js'
import { type Commit, commitsIn, filesChangedBy } from '../repository/git.js'
import { commandFor } from '../runner-commands.js'
import { isGreen } from '../survey.js'
import { dataOf } from '../test-data.js'
import {
  gradersFor,
  inFolder,
  largestOf,
  RULES_FOR_TESTS,
  refactorsFor,
  runVariant,
  type TestTask,
  whereToWrite,
  wholeFileVariant,
} from './graded-tests.js'
import { type Draft, type Drop, difficultyOf, drop, type Lead, type Material, shuffled } from './lead.js'
import { madeGreen, storedAt, usesSameRunner, withoutCopies, workspaceAt } from './past-workspace.js'

const MOST_COMMITS = 600
/** Commits are shuffled within blocks of this many. Newer ones come first, since they suit today's packages. */
const BLOCK = 100
const LARGEST_FIX = { files: 3, lines: 80 }
const MOST_OLD_TEST_FILES = 20
const SAYS_FIX = /\b(fix(e[sd])?|bug(fix)?|correct(ly)?|handle[sd]?|prevent|avoid|regression)\b/i

export async function* regressionLeads(material: Material): AsyncGenerator<Lead> {
  const { repository, seed } = material
  const history = await commitsIn(repository.path, repository.package, MOST_COMMITS)
  const rankOf = (commit: Commit): number =>
    Math.floor(history.indexOf(commit) / BLOCK) +
    (SAYS_FIX.test(commit.message.split('\n')[0] ?? '') ? 0 : MOST_COMMITS)
  for (const commit of shuffled(history, seed, ({ sha }) => sha).sort((a, b) => rankOf(a) - rankOf(b))) {
    const changed = (await filesChangedBy(repository.path, commit, repository.package)).filter(({ file }) =>
      material.rules.keeps(file),
    )
    const tests = changed.filter(({ file, status }) => status !== 'D' && isTest(file, material)).map(({ file }) => file)
    const sources = changed.filter(({ file }) => isSource(file, repository.package, material.tests))
    if (tests.length === 0 || sources.length === 0) continue
    const subject = commit.sha.slice(0, 7)
    const fix = { commit, tests, sources: sources.map(({ file }) => file), changed: changed.map(({ file }) => file) }
    yield sources.length <= LARGEST_FIX.files && sources.every(({ status }) => status === 'M')
      ? { subject, pursue: () => draftRegression(fix, material) }
      : { subject, ...drop('it is larger than one fix') }
  }
}

function isTest(file: string, { tests }: Material): boolean {
  return isTestFile(file) || tests.includes(file)
}

interface Fix {
  commit: Commit
  tests: string[]
  sources: string[]
  changed: string[]
}

async function draftRegression({ commit, tests, sources, changed }: Fix, material: Material): Promise<Draft | Drop> {
  const { repository, rules } = material
  const description = descriptionOf(rules.redactor.text(commit.message))
  if (!saysEnough(description)) return drop('its message says too little')
  if (material.flaky.some(({ file }) => tests.includes(file))) return drop('its tests are flaky')
  const earlier = await storedAt(commit.parent, changed, material)
  const later = await storedAt(commit.sha, changed, material)
  const pairs = sources.map((file) => ({ old: sourceIn(earlier, file), now: sourceIn(later, file) }))
  if (pairs.some(({ old, now }) => old.nodes.length * now.nodes.length === 0))
    return drop('its source cannot be parsed')
  const touched = pairs.map(({ old, now }) => linesTouched(old, now))
  const changedLines = touched.reduce((sum, { amount }) => sum + amount, 0)
  if (changedLines > LARGEST_FIX.lines) return drop('it is larger than one fix')
  // A test that only looks for the new name would fail without the commit.
  const addsName = ({ old, now }: (typeof pairs)[number]): boolean =>
    [...publicNamesIn(now)].some((name) => !publicNamesIn(old).has(name))
  if (pairs.some(addsName)) return drop('it adds an export or a method')

  const then = withoutCopies(await workspaceAt(commit, material), sources, material)
  if (!usesSameRunner(then, tests, material)) return drop('it is from the time of another runner')
  const fixed = await madeGreen(then, tests, material)
  if (!fixed) return drop("its tests do not pass on today's packages")
  const data = dataOf(
    fixed,
    tests,
    [...fixed.keys()].filter((file) => isTest(file, material)),
  )
  const isOfTests = (file: string): boolean =>
    changed.includes(file) && (isTestSide(file) || isTest(file, material) || data.includes(file))
  const task = { workspace: revert(fixed, earlier, isOfTests), reference: filterTree(fixed, isOfTests), tests, sources }
  const graders = await gradersFor(material, task)
  if ('status' in graders) return graders
  const undone = new Map(pairs.map(({ old, now }) => [old.file, withDecoy(old.text, now.text)]))
  const problem = await findProblem(task, undone, material)
  if (problem) return problem
  const refactors = await refactorsFor(material, task)
  if ('status' in refactors) return refactors

  const main = largestOf(tests, fixed)
  const places = touched.map(({ place }) => place)
  const measures = {
    changedLines,
    showsCode: /`|\w\(.*\)/.test(description.replace(/^\w+\(.*?\)/, '')),
    words: description.split(/\s+/).length,
  }
  return {
    status: 'drafted',
    kind: 'regression',
    id: `${material.name}-regression-${commit.sha.slice(0, 7)}`,
    name: `Write a regression test for: ${oneLine(description.split('\n')[0] ?? '', 100)}`,
    task: [
      `The latest commit changed ${places.join(' and ')}, and came without a test. This is its description:`,
      description.replace(/^/gm, '> '),
      `Write a regression test for it, ${whereToWrite(main, task, material)}. It must pass on the code as it stands and on rewrites that keep its behaviour, and must fail on the code as it was before that commit, which you do not have.`,
      RULES_FOR_TESTS,
      `To run it: ${commandFor(repository.tests, [main])}`,
    ].join('\n\n'),
    difficulty: difficultyOf(changedLines <= 4, !measures.showsCode && measures.words < 20),
    measures,
    workspace: task.workspace,
    key: overlay(
      inFolder('reference', task.reference),
      inFolder(
        'bugs',
        wholeFileVariant('before-the-fix', `the source as it was before ${commit.sha.slice(0, 7)}`, undone),
      ),
      refactors,
    ),
    graders,
  }
}

/** Without trailers, which hold names and addresses, and without what a terminal would act on. */
export function descriptionOf(message: string): string {
  const lines = stripVTControlCharacters(message)
    .split(/\r\n|[\r\n\u2028\u2029]/)
    .filter((line) => !/^\s*([\w-]+-by|cc|change-id|pr-url):/i.test(line))
    .map((line) => line.replace(/[^\P{Cc}\t]|\p{Bidi_Control}/gu, '').trimEnd())
  return lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .slice(0, 3000)
}

/** "fix: typo (#12)" does not. */
function saysEnough(description: string): boolean {
  const telling = description.replace(
    /https?:\S+|\b(fix(e[sd])?|close[sd]?|bugs?|issues?|tests?|add(ed)?|chore|feat|for|the|and)\b/gi,
    '',
  )
  return (telling.match(/\p{L}{3,}/gu) ?? []).length >= 3 || (telling.match(/\p{Lo}/gu) ?? []).length >= 6
}

function linesTouched(old: SourceFile, now: SourceFile): { amount: number; place: string } {
  const lines = new Set<number>()
  let [line, amount] = [1, 0]
  for (const { added, removed, count } of diffLines(old.text, now.text)) {
    if (added || removed) amount += count
    for (let offset = 0; offset < (added ? count : Number(removed)); offset++) lines.add(line + offset)
    if (!removed) line += count
  }
  const owners = now.nodes.flatMap((located) =>
    lines.has(lineOf(located.node)) ? (functionAround(located) ?? []) : [],
  )
  const functions = new Set(owners.filter(({ isAnonymous }) => !isAnonymous).map(({ name }) => name))
  return { amount, place: now.file + (functions.size > 0 ? ` (${[...functions].join(', ')})` : '') }
}

/** A test that searches the source for the fix finds it here too. */
function withDecoy(old: string, now: string): string {
  const added = diffLines(old, now).flatMap(({ added, value }) =>
    added ? value.trimEnd().split(/[\n\r\u2028\u2029]/) : [],
  )
  return [old, ...added.map((line) => `// ${line}`), ''].join('\n')
}

async function findProblem(
  { workspace, reference, tests, sources }: TestTask,
  undone: Map<string, string>,
  material: Material,
): Promise<Drop | undefined> {
  const solved = overlay(workspace, reference)
  if ((await runVariant(material, solved, undone, tests)).kind !== 'failed')
    return drop('its tests do not fail without it')
  const skipped = tests.reduce((tree, test) => withText(tree, test, skipAll(plainText(tree, test))), solved)
  if (!isGreen(await runVariant(material, skipped, undone, tests)))
    return drop('without it, the tests do not even load')

  // An agent adds to an old test file, and could copy any other.
  const edited = tests.filter((test) => workspace.has(test))
  if (!isGreen(await material.bench.runBuggy(workspace, edited))) return drop('it changes what older tests expect')
  const related = sources.flatMap((file) => material.coverage.testsOfModule(file))
  const olderTests = [...workspace.keys()].filter((file) => isTest(file, material))
  const known =
    olderTests.length <= MOST_OLD_TEST_FILES ? olderTests.filter((file) => material.tests.includes(file)) : related
  const older = [...new Set([...edited, ...known])].filter((file) => workspace.has(file)).slice(0, MOST_OLD_TEST_FILES)
  return isGreen(await runVariant(material, workspace, undone, older))
    ? undefined
    : drop('older tests fail without it too')
}
