import path from 'node:path'
import { InputError } from '../errors.js'
import { isTestSide } from '../grading/test-files.js'
import { displayPath } from '../paths.js'
import { count, oneLine } from '../text.js'
import { type Mutant, mutantsOf } from './code/mutants.js'
import { sourceIn } from './code/source-file.js'
import { measureCoverage } from './coverage.js'
import { authoringLeads } from './kinds/authoring.js'
import { drop, type Kind, type Lead, type Material } from './kinds/lead.js'
import { regressionLeads } from './kinds/regression.js'
import { rootCauseLeads } from './kinds/root-cause.js'
import type { Leads } from './prospector.js'
import type { Snapshot } from './repository/open.js'
import { RUNNER_NAMES } from './repository/test-setup.js'
import { listTests } from './runner-commands.js'
import { type StableSuite, survey } from './survey.js'
import { withoutTypeCheck } from './ts-jest.js'
import { Workbench, type WorkbenchSetting } from './workbench.js'

interface Options extends WorkbenchSetting {
  seed: number
  say(line: string): void
}

/** Runs a repository's tests to learn which can be relied on, and what each of them reaches. */
export async function gatherMaterial(snapshot: Snapshot, options: Options): Promise<Material> {
  const { repository } = snapshot
  let hasBuildOfItself = false
  const { bench, suite } = await tryOut(snapshot, options).catch((error: unknown) => {
    if (!(error instanceof InputError) || repository.withheld.length === 0) throw error
    options.say(`The tests may need the published build of ${repository.withheld.join(', ')}. Trying again with it.`)
    hasBuildOfItself = true
    return tryOut({ ...snapshot, repository: { ...repository, withheld: [] } }, options)
  })
  if (hasBuildOfItself && (await bench.filesOf(repository.withheld)).some(isTestSide)) {
    throw new InputError(
      `Some tests need the published build of ${repository.withheld.join(', ')}, and it holds tests that an agent could copy. Leave those that need it out with --exclude <glob>.`,
    )
  }
  options.say(
    `They were green in ${count(suite.rounds, 'run')}${suite.flaky.length > 0 ? ', but for these, which are flaky and left out:' : '.'}`,
  )
  for (const { file, title } of suite.flaky) options.say(`  ${oneLine(title ? `${file}: ${title}` : file, 200)}`)

  const coverage = await measureCoverage(bench, suite.tree, suite.tests)
  if (coverage.modules.length === 0) {
    throw new InputError(
      'No stable test runs a function of the source. Tests must import the source itself, and not a build of it.',
    )
  }
  options.say(`They run ${count(coverage.modules.length, 'source file')}.`)
  const mutants = new Map<string, Promise<Mutant[]>>()
  const mutantsIn = (file: string): Promise<Mutant[]> => {
    const found = mutants.get(file) ?? mutantsOf(sourceIn(suite.tree, file))
    mutants.set(file, found)
    return found
  }
  return {
    ...snapshot,
    ...suite,
    repository: bench.repository,
    bench,
    coverage,
    seed: options.seed,
    mutantsIn,
    hasBuildOfItself,
  }
}

async function tryOut(snapshot: Snapshot, options: Options): Promise<{ bench: Workbench; suite: StableSuite }> {
  const { repository, tree } = snapshot
  const runner = RUNNER_NAMES[repository.tests.runner]
  const bench = await Workbench.create(repository, options)
  const tests = await listTests(bench, snapshot)
  if (tests.length === 0) {
    const place = displayPath(path.join(repository.path, repository.package))
    const sought = snapshot.testPatterns.length > 0 ? ` that match ${oneLine(snapshot.testPatterns.join(' '))}` : ''
    const advice = [...tree.keys()].some(isTestSide)
      ? 'Builds and what git ignores are left out, so the test script must run the tests from their source.'
      : 'Write some, or choose another package.'
    throw new InputError(`${runner} finds no tests in ${place}${sought}, and evals are made from tests. ${advice}`)
  }
  options.say(`Running ${count(tests.length, 'test file')} on ${runner}, several times.`)
  const unchecked = await withoutTypeCheck(bench, tree)
  if (unchecked) {
    try {
      const quick = bench.withSetup(unchecked)
      return { bench: quick, suite: await survey(quick, tree, tests) }
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      options.say('They are red when ts-jest checks no types. Trying again with the check, which is slower.')
    }
  }
  return { bench, suite: await survey(bench, tree, tests) }
}

/** For each eval that is wanted. It bounds the time that a repository with weak tests can take. */
const LEADS_PER_EVAL = { authoring: 2, 'root-cause': 4, regression: 20 }

export function leadsIn(material: Material, wanted: number): Leads {
  const barred = (reason: string): Lead[] => [{ subject: 'all', ...drop(reason) }]
  const causes = material.hasBuildOfItself
    ? barred('the tests need a published build of this package, which shows the right code')
    : rootCauseLeads(material)
  const fixes = material.hasHistory ? regressionLeads(material) : barred('the folder is not in a git repository')
  const most = (kind: Kind): number => LEADS_PER_EVAL[kind] * Math.max(wanted, 5)
  return {
    authoring: atMost(most('authoring'), authoringLeads(material)),
    'root-cause': atMost(most('root-cause'), causes),
    regression: atMost(most('regression'), fixes),
  }
}

async function* atMost(most: number, leads: AsyncIterable<Lead> | Lead[]): AsyncGenerator<Lead> {
  let pursued = 0
  for await (const lead of leads) {
    if ('pursue' in lead && ++pursued > most) {
      return yield { subject: 'the rest', ...drop(`${most} were tried, and a higher --count tries more`) }
    }
    yield lead
  }
}
