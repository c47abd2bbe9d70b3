import path from 'node:path'
import { escapePath } from 'tinyglobby'
import type { TestProject, Vitest } from 'vitest/node'
import { EVAL_FILE_GLOB } from '../catalog/eval-files.js'
import { ALL_TAGS } from '../catalog/vocabulary.js'
import type { Settings } from '../config/schema.js'
import { layoutOf } from '../paths.js'

export const EVAL_PROJECT_NAME = 'evals'

/** Evals run after the host's own projects, and Vitest lets only a group of its own have another worker count. */
const GROUP_ORDER = 99

export function isEvalProject({ name, config }: TestProject): boolean {
  return (
    name === EVAL_PROJECT_NAME || (config.include.length > 0 && config.include.every((glob) => glob.includes('.eval.')))
  )
}

/** Slots limit the work, so Vitest's own limits are lifted out of the way. */
export function configureEvalProject(project: TestProject): void {
  const { config } = project
  const declared = new Set(config.tags?.map(({ name }) => name))
  config.include = [EVAL_FILE_GLOB]
  config.includeSource = []
  config.pool = 'forks'
  config.maxConcurrency = 1024
  config.sequence = { ...config.sequence, groupOrder: GROUP_ORDER }
  config.tags = [...(config.tags ?? []), ...ALL_TAGS.filter((tag) => !declared.has(tag)).map((name) => ({ name }))]
}

/** A worker holds one eval file. With spare ones, files that wait for grading keep no agent slot idle. */
export function provideWorkers(project: TestProject, { parallelism, gradeParallelism }: Settings): void {
  project.config.maxWorkers = parallelism + gradeParallelism + 16
}

/** Fixtures and stored results are full of test files, which are data and not the host's tests. */
export function hideDataFromProjects(vitest: Vitest, root: string, resultsDir: string): void {
  const { tasks, templates, apps } = layoutOf(root)
  const data = [
    [tasks, '*/{project,key}/**'],
    [templates, '**'],
    [apps, '*/{source,bugs,refactors}/**'],
    [resultsDir, '*/cases/**'],
  ] as const
  for (const { config } of vitest.projects) {
    const globs = data.map(([dir, glob]) =>
      path.posix.join(escapePath(path.relative(config.dir || config.root, dir)), glob),
    )
    config.exclude = [...config.exclude, ...globs.filter((glob) => !glob.startsWith('..'))]
  }
}
