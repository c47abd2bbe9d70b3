import type { Vitest } from 'vitest/node'
import { loadCatalog } from '../catalog/catalog.js'
import { foreignFolders } from '../catalog/eval-files.js'
import { foldersOf } from '../catalog/fixture.js'
import { isInside, type Layout } from '../paths.js'
import { escapeRegExp } from '../text.js'

/** Reruns the evals that use a changed file of a fixture, template or app, and nothing for a run's own output. */
export function watchFixtures(vitest: Vitest, layout: Layout, resultsDir: string): void {
  const below = (...dirs: string[]): RegExp => new RegExp(`^(${dirs.map(escapeRegExp).join('|')})/`)
  const foreign = foreignFolders(layout)
  const fixtures = below(layout.tasks, layout.templates, layout.apps, ...foreign)
  vitest.config.watchTriggerPatterns = [
    ...(vitest.config.watchTriggerPatterns ?? []),
    { pattern: fixtures, testsToRun: (file) => evalFilesUsing(file, layout) },
    // Left to Vitest, a stored package.json would rerun everything, for ever.
    { pattern: below(resultsDir), testsToRun: () => [] },
  ]

  const { watcher } = vitest.vite
  watcher.add([layout.fixtures, ...foreign])
  watcher.unwatch(resultsDir)
  // Vitest runs nothing for a deleted file.
  watcher.on('unlink', (file) => fixtures.test(file) && watcher.emit('change', file))
}

function evalFilesUsing(file: string, layout: Layout): string[] {
  return loadCatalog(layout)
    .entries.filter((entry) =>
      // A broken fixture may be waiting for the very template or app that is being written.
      entry.kind === 'broken'
        ? !isInside(file, layout.tasks) || isInside(file, `${layout.tasks}/${entry.evalId}`)
        : foldersOf(entry.fixture).some((dir) => isInside(file, dir)),
    )
    .map((entry) => entry.file)
}
