import type { TestModule, Vitest } from 'vitest/node'
import type {} from '../harness/transport.js'
import { byNaturalOrder, count, oneLine } from '../text.js'
import { isStdoutTaken } from './host-reporter.js'

/** Vitest's blobs have a trial's result before any judge, and nothing else of it. Scores come from the run folders. */
export function pointToRuns(vitest: Vitest, modules: readonly TestModule[]): void {
  const runIds = modules.flatMap((module) =>
    [...module.children.allTests()].flatMap((test) => test.meta().qaBench?.runId ?? []),
  )
  if (runIds.length === 0) return
  const runs = [...new Set(runIds)].sort(byNaturalOrder).map((runId) => oneLine(runId, 200))
  const stream = isStdoutTaken(vitest) ? vitest.logger.errorStream : vitest.logger.outputStream
  stream.write(
    `These reports hold ${count(runIds.length, 'trial')}. For their scores: npx qa-bench merge ${runs.join(' ')}\n`,
  )
}
