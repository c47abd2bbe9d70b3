import path from 'node:path'
import { findConfig } from '../../workspace/dependencies.js'
import type { Driver } from './driver.js'

// Without any config, Vitest would look for one in the folders above.
const EMPTY_CONFIG = 'vitest.config.mjs'

export const vitestDriver: Driver = {
  packageName: 'vitest',
  reporterScript: 'vitest-reporter.js',
  prepare({ cell, project, targets, reporter, setup }) {
    const config = setup ? setup.config : findConfig(project, 'vitest', 'vite')
    const files: Record<string, string> = config
      ? {}
      : { [path.posix.join(setup?.dir ?? '.', EMPTY_CONFIG)]: 'export default {}\n' }
    return {
      files,
      arguments: [
        ...[cell.inside('node_modules', 'vitest', 'vitest.mjs'), 'run', `--config=${config ?? EMPTY_CONFIG}`],
        ...(setup ? [...setup.runnerArguments, '--typecheck.enabled=false'] : []),
        ...[`--reporter=${reporter}`, '--bail=1', '--retry=0', '--maxWorkers=1', '--allowOnly', '--no-cache'],
        ...['--coverage.enabled=false', ...targets.map(({ file }) => cell.inside('project', file))],
      ],
    }
  },
}
