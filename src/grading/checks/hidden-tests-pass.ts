import path from 'node:path'
import { loadApp } from '../../apps/app.js'
import { InputError } from '../../errors.js'
import { displayPath } from '../../paths.js'
import { calledName, stringValue } from '../../syntax.js'
import { count, listSome } from '../../text.js'
import { revert } from '../../workspace/changes.js'
import { readSourceTree } from '../../workspace/provision.js'
import { overlay } from '../../workspace/tree.js'
import { type Check, type CheckOptions, type CheckResult, cacheable, type Evidence } from '../grader.js'
import { type Finding, introduced, type Script } from '../guards/scripts.js'
import { assertNoGap } from '../runners/gaps.js'
import { describeOutcome } from '../runners/outcome.js'
import type { RunnerName } from '../runners/run-tests.js'
import { isRunnerConfig, isTestFile, isTestSide, testMatcherOf } from '../test-files.js'

export interface HiddenTestsOptions extends CheckOptions {
  runner: RunnerName
  /** The test files to run, hidden or not. Default: all in `key/hidden/`. */
  tests?: string | readonly string[]
}

/** Runs `key/hidden/` on the agent's source. All or nothing, since some tests pass before any work is done. */
export function hiddenTestsPass(options: HiddenTestsOptions): Check {
  const { metric, weight } = options
  return {
    kind: 'check',
    id: 'hidden-tests-pass',
    metric,
    weight,
    isExecuted: true,
    evaluate: cacheable(['hiddenTestsPass', options], (evidence) => evaluate(options, evidence)),
  }
}

async function evaluate({ runner, tests }: HiddenTestsOptions, evidence: Evidence): Promise<CheckResult> {
  const { fixture, before, after, changes } = evidence
  const hiddenDir = path.join(fixture.keyDir, 'hidden')
  const hidden = await readSourceTree(hiddenDir)
  const isTest = tests ? testMatcherOf(tests) : isTestFile
  const project = overlay(
    revert(after, before, (file) => isRunnerConfig(file) || isTestSide(file) || isTest(file)),
    hidden,
  )
  const files = [...(tests ? project : hidden).keys()].filter(isTest)
  if (files.length === 0)
    throw new InputError(`hiddenTestsPass() found no test file to run in ${displayPath(hiddenDir)}`)
  if (changes.length === 0) return { score: 0, reason: 'nothing was changed' }
  const hooks = [
    ...introduced(evidence, findRunnerHooks),
    ...(runner === 'node' ? introduced(evidence, findExits) : []),
  ]
  if (hooks.length > 0) return { score: 0, reason: listSome(hooks) }

  const app = fixture.app && (await loadApp(fixture.app.dir))
  const outcome = await evidence.runTests({ runner, project, targets: files.map((file) => ({ file })), app })
  assertNoGap(outcome)
  if (outcome.kind !== 'passed') return { score: 0, reason: describeOutcome(outcome) }
  return { score: 1, reason: `${count(outcome.passed, 'test')} passed` }
}

const RUNNER_MODULE =
  /^(vitest(\/|$)|@vitest\/|@playwright\/|@jest\/|node:test$|chai$|expect-global$|\$\$jest-matchers)/
const RUNNER_GLOBAL = /^(VITEST|__vitest_|JEST_WORKER_ID$|NODE_TEST_CONTEXT$)/

/** The source runs in the same process as the hidden tests, where it could switch their assertions off. */
function findRunnerHooks({ file, nodes }: Script): Finding[] {
  if (isTestSide(file) || isRunnerConfig(file)) return []
  return nodes
    .filter(({ node }) =>
      node.type === 'Identifier' ? RUNNER_GLOBAL.test(node.name) : RUNNER_MODULE.test(stringValue(node) ?? ''),
    )
    .map(({ node }) => ({ node, what: 'the source reaches into the test runner' }))
}

/** To node:test, a process that exits with 0 has passed, however few of its tests ran. */
function findExits({ file, calls }: Script): Finding[] {
  const exits = isTestSide(file) ? [] : calls.filter(({ node }) => /^(exit|reallyExit)$/.test(calledName(node)))
  return exits.map(({ node }) => ({ node, what: 'the source ends the process' }))
}
