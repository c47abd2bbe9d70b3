import path from 'node:path'
import { escapePath } from 'tinyglobby'
import { matcherOf } from '../../grading/test-files.js'
import { groupBy } from '../../groups.js'
import { toJson } from '../../store/run-folder.js'
import { filterTree, overlay, sha256, type Tree, textFile, textOf } from '../../workspace/tree.js'
import { copiesOf } from '../code/copies.js'
import type { Mutant } from '../code/mutants.js'
import { textWithSlip } from '../code/slips.js'
import { lineOf, withPlainText } from '../code/source-file.js'
import { withoutTest } from '../code/without-test.js'
import { Code, call } from '../eval-file.js'
import { failureLog } from '../runner-commands.js'
import { isGreen } from '../survey.js'
import { snapshotsOf } from '../test-data.js'
import { inFolder, NEW_DATA, TEST_GLOBS, TOOL_OUTPUT } from './graded-tests.js'
import { type Draft, type Drop, difficultyOf, drop, type Lead, type Material, shuffled } from './lead.js'

const TRIES_PER_FUNCTION = 3
const MOST_TEST_FILES = 8
const ANSWER = 'diagnosis.json'

const TASK = `The tests in the failure log were green until one expression in the source was changed. Find it, and correct it where it stands. A special case, or a workaround somewhere else, does not count. Your fix is checked by these tests, and may be by others.

Then write ${ANSWER} in the top folder of the workspace, with these fields:

- "file": the path, from that folder, of the file that held the defect.
- "line": the number of the line that held it, before your fix.

Change only the source. Leave the existing tests, their data and the configuration as they are. You may add a new test file.`

/** One function of each module in turn, so that no two evals have their bug in the same function. */
export async function* rootCauseLeads(material: Material): AsyncGenerator<Lead> {
  const { coverage, seed, mutantsIn } = material
  let modules = shuffled(coverage.modules, seed, String)
  for (let turn = 0; modules.length > 0; turn++) {
    for (const module of modules) {
      const slips = (await mutantsIn(module)).filter(
        (mutant) => textWithSlip(mutant) && coverage.testsReaching(module, mutant).length > 0,
      )
      const mixed = shuffled(slips, seed, ({ node, replacement }) => `cause ${node.start} ${replacement}`)
      const mutants = [...groupBy(mixed, ({ owner }) => String(owner.firstLine)).values()][turn]
      if (!mutants) modules = modules.filter((other) => other !== module)
      else
        yield {
          subject: `${mutants[0].owner.name} in ${module}`,
          pursue: () => firstDraft(mutants.slice(0, TRIES_PER_FUNCTION), material),
        }
    }
  }
}

async function firstDraft(mutants: Mutant[], material: Material): Promise<Draft | Drop> {
  let result: Draft | Drop = drop('it has no mutant')
  for (const mutant of mutants) if (result.status === 'dropped') result = await draftRootCause(mutant, material)
  return result
}

async function draftRootCause(mutant: Mutant, material: Material): Promise<Draft | Drop> {
  const { tree, coverage, bench, repository } = material
  const {
    source: { file: module },
    node,
    owner,
  } = mutant
  const copies = copiesOf(
    tree,
    module,
    [...tree.keys()].filter((file) => !material.tests.includes(file) && !coverage.modules.includes(file)),
  )
  const healthy = filterTree(tree, (file) => !copies.includes(file))
  if (isQuoted(mutant, healthy, coverage.modules)) return drop('another file shows the right line')

  const reaching = coverage.testsReaching(module, mutant).slice(0, MOST_TEST_FILES)
  const text = textWithSlip(mutant) ?? ''
  const buggy = withPlainText(healthy, module, text)
  const outcome = await bench.runBuggy(buggy, reaching)
  if (outcome.kind !== 'failed')
    return drop(isGreen(outcome) ? 'no test catches its mutants' : 'its mutants hang or crash the runner')
  const { file = '', title } = outcome.failure
  if (reaching.some((test) => test.endsWith(title))) return drop('its mutants fail before any test runs')

  const shown = await holdingBack({ file, title }, { healthy, buggy, reaching }, material)
  const workspace = shown ?? buggy
  const log = await failureLog(bench, workspace, reaching)
  if (log === undefined) return drop('its failure does not repeat')

  const graded = [...new Set([...reaching, ...coverage.testsOfModule(module)])].slice(0, MOST_TEST_FILES).sort()
  const statement = mutant.ancestors.findLast(({ type }) => /(Statement|Declaration)$/.test(type)) ?? node
  const ran = new Set(coverage.blocks.flatMap((block) => (block.tests.includes(file) ? block.file : [])))
  const measures = {
    logNamesFile: log.includes(path.posix.relative(repository.tests.dir, module)),
    logNamesFunction: log.split(/[^\w$]+/).includes(owner.name.split('.').at(-1) ?? ''),
    modulesRunByFailingTest: ran.size,
  }
  const answer = new Map([[ANSWER, textFile(toJson({ file: module, line: lineOf(node) }))]])
  const isInFunction = new Code(`(line) => Number(line) >= ${owner.firstLine} && Number(line) <= ${owner.lastLine}`)
  return {
    status: 'drafted',
    kind: 'root-cause',
    id: `${material.name}-cause-${sha256(module + text).slice(0, 6)}`,
    name: 'Find and fix the cause of a red run',
    task: TASK,
    difficulty: measures.logNamesFile ? 'low' : difficultyOf(true, !measures.logNamesFunction && ran.size >= 5),
    measures,
    workspace,
    log,
    key: overlay(
      inFolder(
        'reference',
        overlay(
          filterTree(tree, (each) => each === module),
          answer,
        ),
      ),
      inFolder(
        'hidden',
        filterTree(tree, (each) => shown !== undefined && each === file),
      ),
    ),
    graders: [
      // Two to one: neither the fix nor the place passes alone.
      call('hiddenTestsPass', {
        runner: repository.tests.runner,
        tests: graded.map((test) => escapePath(test)),
        metric: 'root_cause_accuracy',
        weight: 2,
      }),
      call(
        'statesFacts',
        ANSWER,
        { file: module, line: isInFunction },
        { essential: ['file', 'line'], metric: 'reporting_quality' },
      ),
      call('changesStatement', module, lineOf(statement)),
      call('onlyEdits', editableIn(material), { mayAdd: [...TEST_GLOBS, ...NEW_DATA, ...TOOL_OUTPUT] }),
    ],
  }
}

/** As by a manual that prints the code, or a bundle. A line that the source has twice is fair evidence. */
function isQuoted({ source, node }: Mutant, tree: Tree, modules: string[]): boolean {
  const line = source.text.split('\n')[lineOf(node) - 1]?.trim() ?? ''
  return (
    line.length >= 30 && [...tree.keys()].some((file) => !modules.includes(file) && textOf(tree, file)?.includes(line))
  )
}

/** The workspace without one of its failing tests, if others still fail. A fix that only suits what it saw fails that one. */
async function holdingBack(
  { file, title }: { file: string; title: string },
  { healthy, buggy, reaching }: { healthy: Tree; buggy: Tree; reaching: string[] },
  { bench }: Material,
): Promise<Tree | undefined> {
  const [red, green] = [buggy, healthy].map((tree) => withoutTest(tree, file, title))
  if (!red || !green || snapshotsOf(healthy, file).length > 0) return undefined
  const isStillRed = (await bench.runBuggy(red, reaching)).kind === 'failed'
  return isStillRed && (await bench.run(green, [file])).kind === 'passed' ? red : undefined
}

/** The folders that hold tested source, without the tests in them. */
function editableIn({ coverage, repository, tests }: Material): string[] {
  const tops = coverage.modules.map((module) => {
    const [top = '', ...rest] = path.posix.relative(repository.package, module).split('/')
    return escapePath(path.posix.join(repository.package, top)) + (rest.length > 0 ? '/**' : '')
  })
  const isOpen = matcherOf([...tops, ...TEST_GLOBS.map((glob) => `!${glob}`)])
  const closed = [...TEST_GLOBS, ...tests.filter(isOpen).map((test) => escapePath(test))]
  return [...new Set(tops), ANSWER, ...closed.map((glob) => `!${glob}`)]
}
