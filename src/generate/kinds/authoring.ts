import path from 'node:path'
import { slugOf } from '../../catalog/hunt-terms.js'
import { isTestSide } from '../../grading/test-files.js'
import { groupBy } from '../../groups.js'
import { isScript } from '../../syntax.js'
import { oneLine } from '../../text.js'
import { emptyAll, skipAll, weakenAll } from '../../validate/tampering.js'
import { filterTree, overlay, sha256, type Tree } from '../../workspace/tree.js'
import { withText } from '../../workspace/variants.js'
import { bugFile } from '../code/bug-file.js'
import { copiesOf } from '../code/copies.js'
import { type Mutant, textWith } from '../code/mutants.js'
import { lineOf, plainText, sourceFile, sourceIn } from '../code/source-file.js'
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
  whereToWrite,
} from './graded-tests.js'
import { type Draft, type Drop, difficultyOf, drop, interleaved, type Lead, type Material, shuffled } from './lead.js'

const BUGS = { fewest: 5, most: 8, tries: 24 }
/** A module with more test files than this is too large for one task, and gives one for each file. */
const MOST_TEST_FILES = 3
const MOST_FUNCTIONS = 12
/** Each test file that stays, and runs a mutant's line, must be shown to miss it. */
const MOST_BYSTANDERS = 3

interface Target {
  module: string
  tests: string[]
}

type Candidate = Mutant & { bystanders: string[] }

export async function* authoringLeads(material: Material): AsyncGenerator<Lead> {
  const byModule = groupBy(material.tests, (test) => moduleTestedBy(test, material) ?? [])
  const targets = [...byModule].map(([module, tests]) =>
    (tests.length <= MOST_TEST_FILES ? [tests] : shuffled(tests, material.seed, String).map((test) => [test])).map(
      (own) => ({ module, tests: own }),
    ),
  )
  for (const target of interleaved(shuffled(targets, material.seed, ([first]) => first?.module ?? ''))) {
    const subject = target.tests.join(', ')
    const candidates = await candidatesFor(target, material)
    const hasEnough = new Set(candidates.map(({ node }) => lineOf(node))).size >= BUGS.fewest
    yield hasEnough
      ? { subject, pursue: () => draftAuthoring(target, candidates, material) }
      : { subject, ...drop('too little code is tested there and nowhere else') }
  }
}

/** The module that a test is named after, or else the one with the most code that few other tests run. */
function moduleTestedBy(test: string, { coverage }: Material): string | undefined {
  const reached = groupBy(
    coverage.blocks.filter(({ tests }) => tests.includes(test)),
    ({ file }) => file,
  )
  const ranked = [...reached]
    .map(([file, blocks]) => ({ file, share: blocks.reduce((sum, { tests }) => sum + 1 / tests.length, 0) }))
    .sort((a, b) => b.share - a.share)
  return (ranked.find(({ file }) => stemOf(file) === stemOf(test)) ?? ranked[0])?.file
}

function stemOf(file: string): string {
  const stem = path.posix.basename(file).replace(/([.-](test|spec))?\.\w+$/, '')
  return stem === 'index' && file.includes('/') ? path.posix.basename(path.posix.dirname(file)) : stem
}

async function draftAuthoring(target: Target, candidates: Candidate[], material: Material): Promise<Draft | Drop> {
  const { module, tests } = target
  const { tree, repository } = material
  if (tests.some((test) => sourceIn(tree, test).nodes.length === 0)) return drop('its tests cannot be parsed')

  const own = [...tests, ...dataOf(tree, tests, material.tests)]
  const unrun = [...tree.keys()].filter(
    (file) => (isTestSide(file) || /test|spec/.test(file)) && !material.tests.includes(file),
  )
  const copies = tests.flatMap((test) => copiesOf(tree, test, unrun))
  const workspace = filterTree(tree, (file) => !own.includes(file) && !copies.includes(file))
  const task = { workspace, reference: filterTree(tree, (file) => own.includes(file)), tests, sources: [module] }
  const graders = await gradersFor(material, task)
  if ('status' in graders) return graders
  const refactors = await refactorsFor(material, task)
  if ('status' in refactors) return refactors
  const bugs = await chooseBugs(candidates, overlay(workspace, task.reference), own, target, material)
  if (bugs.length < BUGS.fewest) return drop(`fewer than ${BUGS.fewest} mutants need its assertions to be caught`)

  const functions = [
    ...new Set(candidates.toSorted((a, b) => lineOf(a.node) - lineOf(b.node)).map(({ owner }) => owner.name)),
  ]
  const measures = { mutants: candidates.length, functions: functions.length }
  const main = tests.find((test) => stemOf(test) === stemOf(module)) ?? largestOf(tests, tree)
  const slug = slugOf(stemOf(module).replace(/[^\w-]+/g, '-')).slice(0, 40)
  return {
    status: 'drafted',
    kind: 'authoring',
    id: [material.name, 'tests', slug, sha256(tests.join()).slice(0, 4)].filter(Boolean).join('-'),
    name: `Write the tests of ${oneLine(module)}`,
    task: [
      `Tests of ${module} are missing. Write them, ${whereToWrite(main, task, material)}. Cover this code, directly or through what calls it:`,
      functions.map((name) => `- ${name}`).join('\n'),
      'The code is right as it stands. Your tests must pass on it and on rewrites that keep its behaviour, and must fail when a bug is put anywhere in that code, so check each branch and its edges. The tests that exist already do not count.',
      RULES_FOR_TESTS,
      `To run them: ${commandFor(repository.tests, [main])}`,
    ].join('\n\n'),
    difficulty: difficultyOf(measures.mutants >= 25, measures.mutants >= 60, measures.mutants >= 150),
    measures,
    workspace,
    key: overlay(inFolder('reference', task.reference), inFolder('bugs', new Map(bugs.map(bugFile))), refactors),
    graders,
  }
}

/** Spread over the functions, and first those that no other test file runs. */
async function candidatesFor({ module, tests }: Target, { mutantsIn, coverage, seed }: Material): Promise<Candidate[]> {
  const reached = (await mutantsIn(module)).flatMap((mutant) => {
    const reaching = coverage.testsReaching(module, mutant)
    const bystanders = reaching.filter((test) => !tests.includes(test))
    return bystanders.length < reaching.length && bystanders.length <= MOST_BYSTANDERS ? { ...mutant, bystanders } : []
  })
  const isShared = ({ bystanders }: Candidate): number => Number(bystanders.length > 0)
  const mixed = shuffled(reached, seed, ({ node, replacement }) => `${node.start} ${replacement}`)
  const byFunction = groupBy(
    mixed.sort((a, b) => isShared(a) - isShared(b)),
    ({ owner }) => owner.name,
  )
  return interleaved([...byFunction.values()].slice(0, MOST_FUNCTIONS)).sort((a, b) => isShared(a) - isShared(b))
}

/**
 * A bug is a mutant that the original tests catch, so it is not equivalent. It must get past the tests that stay, which
 * an agent could copy, and past the originals without their assertions, or running the code would be enough.
 */
async function chooseBugs(
  candidates: Candidate[],
  solved: Tree,
  own: string[],
  { module, tests }: Target,
  material: Material,
): Promise<Mutant[]> {
  const rewritten = (rewrite: (text: string, file: string) => string): Tree =>
    own
      .filter((file) => isScript(file) && sourceIn(solved, file).nodes.length > 0)
      .reduce((tree, file) => withText(tree, file, rewrite(plainText(solved, file), file)), solved)
  const ifGreen = async (tree: Tree): Promise<Tree | undefined> => {
    const isChanged = tests.every((test) => plainText(tree, test) !== plainText(solved, test))
    return isChanged && isGreen(await material.bench.run(tree, tests)) ? tree : undefined
  }
  // Skipped tests still show a mutant that does not compile or load.
  const blunt = (await ifGreen(rewritten(weakenAll))) ?? (await ifGreen(rewritten(emptyAll))) ?? rewritten(skipAll)

  const bugs: Mutant[] = []
  let tries = 0
  for (const candidate of candidates) {
    if (bugs.length === BUGS.most || bugs.length + BUGS.tries - tries < BUGS.fewest || tries === BUGS.tries) break
    const text = textWith(candidate)
    if (bugs.some((bug) => overlap(bug, candidate)) || sourceFile(module, text).nodes.length === 0) continue
    tries++
    const texts = new Map([[module, text]])
    if ((await runVariant(material, solved, texts, tests)).kind !== 'failed') continue
    if (isGreen(await runVariant(material, blunt, texts, [...tests, ...candidate.bystanders]))) bugs.push(candidate)
  }
  return bugs.sort((a, b) => lineOf(a.node) - lineOf(b.node))
}

function overlap({ node: a }: Mutant, { node: b }: Mutant): boolean {
  return lineOf(a) <= (b.loc?.end.line ?? 0) && lineOf(b) <= (a.loc?.end.line ?? 0)
}
