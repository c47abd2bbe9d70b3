import path from 'node:path'
import { loadApp } from '../../apps/app.js'
import { InputError } from '../../errors.js'
import { displayPath } from '../../paths.js'
import { count } from '../../text.js'
import { revert } from '../../workspace/changes.js'
import { readSourceTree } from '../../workspace/provision.js'
import { overlay } from '../../workspace/tree.js'
import type { Check, CheckOptions, CheckResult, Evidence } from '../grader.js'
import { describeOutcome } from '../runners/outcome.js'
import type { RunnerName } from '../runners/run-tests.js'
import { isRunnerConfig, isTestFile, isTestSide, matcherOf } from '../test-files.js'

export interface HiddenTestsOptions extends CheckOptions {
  runner: RunnerName
  /** The test files to run, hidden or not. Default: all in `key/hidden/`. */
  tests?: string | readonly string[]
}

/** Runs `key/hidden/` on the agent's source. All or nothing, since some tests pass before any work is done. */
export function hiddenTestsPass(options: HiddenTestsOptions): Check {
  const { metric, weight } = options
  return { kind: 'check', id: 'hidden-tests-pass', metric, weight, evaluate: (evidence) => evaluate(options, evidence) }
}

async function evaluate({ runner, tests }: HiddenTestsOptions, evidence: Evidence): Promise<CheckResult> {
  const { fixture, before, after, changes } = evidence
  const hiddenDir = path.join(fixture.keyDir, 'hidden')
  const hidden = await readSourceTree(hiddenDir)
  const project = overlay(
    revert(after, before, (file) => isRunnerConfig(file) || isTestSide(file)),
    hidden,
  )
  const files = (tests ? [...project.keys()].filter(matcherOf(tests)) : [...hidden.keys()]).filter(isTestFile)
  if (files.length === 0)
    throw new InputError(`hiddenTestsPass() found no test file to run in ${displayPath(hiddenDir)}`)
  if (changes.length === 0) return { score: 0, reason: 'nothing was changed' }

  const app = fixture.app && (await loadApp(fixture.app.dir))
  const outcome = await evidence.runTests({ runner, project, targets: files.map((file) => ({ file })), app })
  if (outcome.kind !== 'passed') return { score: 0, reason: describeOutcome(outcome) }
  return { score: 1, reason: `${count(outcome.passed, 'test')} passed` }
}
