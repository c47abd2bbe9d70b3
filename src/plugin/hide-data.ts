import path from 'node:path'
import { escapePath } from 'tinyglobby'
import type { Vitest } from 'vitest/node'
import { foreignFolders } from '../catalog/eval-files.js'
import { loadConfig } from '../config/load.js'
import type { QaBenchOptions } from '../config/schema.js'
import { InputError } from '../errors.js'
import { layoutOf } from '../paths.js'

/** Fixtures and stored results are full of test files, which are data and not the host's tests. */
export function hideDataFromProjects(vitest: Vitest, root: string, options: QaBenchOptions): void {
  const { tasks, templates, apps } = layoutOf(root)
  const data = [
    [tasks, '*/{project,key}/**'],
    [templates, '**'],
    [apps, '*/{source,bugs,refactors}/**'],
    [resultsDirOf(root, options), '{*,.validate/*/*}/cases/**'],
    ...foreignFolders(layoutOf(root)).map(
      (dir) => [dir, path.basename(dir) === 'base-templates' ? '**' : '*/project/**'] as const,
    ),
  ] as const
  for (const { config } of vitest.projects) {
    const globs = data
      .map(([dir, glob]) => [path.relative(config.dir || config.root, dir), glob] as const)
      .filter(([dir]) => !dir.startsWith('..'))
      .map(([dir, glob]) => path.posix.join(escapePath(dir), glob))
    config.exclude = [...new Set([...config.exclude, ...globs])]
  }
}

/** A bad setting must not stop the host's tests. It is reported when an eval is about to run. */
export function resultsDirOf(root: string, options: QaBenchOptions): string {
  try {
    return loadConfig(root, options).resultsDir
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return path.join(root, 'results')
  }
}
