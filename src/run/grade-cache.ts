import { statSync } from 'node:fs'
import path from 'node:path'
import type { Config } from '../config/load.js'
import { gradingCodeHash } from '../grading/code-hash.js'
import type { Host } from '../sandbox/host.js'
import { sha256 } from '../workspace/tree.js'
import type { GradeCache } from './context.js'

/** It lies among the results, which no sealed agent can read. A validation has none: it is there to run the tests. */
export function gradeCacheOf({ settings, resultsDir, errand }: Config, host: Host): GradeCache | undefined {
  if (errand) return undefined
  const { projectRoot, browserPath, seal, variables } = host
  const machine = [
    gradingCodeHash(projectRoot),
    ...[process.version, process.platform, seal.kind, variables, settings.gradeTimeoutSeconds],
    browserPath && [browserPath, statSync(browserPath).mtimeMs],
  ]
  return {
    dir: path.join(resultsDir, '.grades'),
    machine: sha256(JSON.stringify(machine)),
    isRead: settings.gradeCache,
  }
}
