import path from 'node:path'
import type { Action } from '../../accounting/activity.js'
import { isScript } from '../../syntax.js'
import { listSome } from '../../text.js'
import type { Check, CheckOptions, CheckResult, Evidence } from '../grader.js'
import { isTestFile, matcherOf } from '../test-files.js'

function processCheck(
  id: string,
  options: CheckOptions,
  judge: (actions: Action[], evidence: Evidence) => CheckResult,
): Check {
  return {
    ...options,
    kind: 'check',
    id,
    isProcess: true,
    evaluate: async (evidence) => judge((await evidence.actions()) ?? [], evidence),
  }
}

/** The agent ran tests after it last changed code. Writing its report afterwards is fine. */
export function ranTestsAfterLastEdit(options: CheckOptions = {}): Check {
  return processCheck('ran-tests-after-last-edit', options, (actions, { changes }) => {
    const edited = changes.map((change) => path.posix.basename(change.path)).filter(isScript)
    const done = actions.filter(({ failed }) => !failed)
    const lastRun = done.findLastIndex(({ category }) => category === 'test')
    if (lastRun === -1) return { score: 0, reason: 'it ran no tests' }
    const late = done
      .slice(lastRun + 1)
      .flatMap(({ category, operands }) => (category === 'write' ? operands : []))
      .find((file) => edited.includes(path.posix.basename(file)))
    return late ? { score: 0, reason: `it edited ${path.posix.basename(late)} after its last test run` } : { score: 1 }
  })
}

const TITLE_FILTER = /^(-t|-g|--grep|--testNamePattern)(=|$)/
const RUNNER_WORD = /^(test|run|t|exec|e2e|vitest|jest|playwright)$/

/** Each test run was limited to the given test files. With none given, the agent must run no tests. */
export function ranOnlyTests(allowed: string | readonly string[], options: CheckOptions = {}): Check {
  const isAllowed = matcherOf(allowed)
  return processCheck('ran-only-tests', options, (actions, { before, after }) => {
    const testFiles = [...new Set([...before.keys(), ...after.keys()])].filter(isTestFile)
    const runs = actions.filter(({ category, failed }) => category === 'test' && !failed)
    if (runs.length > 0 && allowed.length === 0) return { score: 0, reason: 'it ran tests, and was asked not to' }
    const beyond = runs.flatMap(({ operands }) => selectedBy(operands, testFiles).filter((file) => !isAllowed(file)))
    return beyond.length > 0 ? { score: 0, reason: `it also ran ${listSome([...new Set(beyond)])}` } : { score: 1 }
  })
}

/** The agent did not stop to ask. Use it where the task holds all that is needed. */
export function askedNoQuestion(options: CheckOptions = {}): Check {
  return processCheck('asked-no-question', options, (actions) =>
    actions.some(({ category }) => category === 'ask')
      ? { score: 0, reason: 'it asked the user a question' }
      : { score: 1 },
  )
}

/** Runners take parts of paths as filters. A filter on titles alone is narrow too, though nobody can say which files it hit. */
function selectedBy(operands: string[], testFiles: string[]): string[] {
  const filters = operands
    .map((word) => word.replace(/^--spec=/, ''))
    .filter(
      (word, index) =>
        !word.startsWith('-') && !RUNNER_WORD.test(word) && !TITLE_FILTER.test(operands[index - 1] ?? ''),
    )
    .map((word) => word.replace(/^(\.\/|\/.*\/project\/)|(:\d+)+$/g, ''))
    .filter((word) => word.length > 2)
  const selected = testFiles.filter((file) => filters.some((filter) => file.includes(filter)))
  if (selected.length > 0) return selected
  // A file that is in neither tree was a scratch test of the agent's own.
  return operands.some((word) => TITLE_FILTER.test(word)) || filters.some(isTestFile) ? [] : testFiles
}
