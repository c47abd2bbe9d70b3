import type { TestProject } from 'vitest/node'
import { EVAL_FILE_GLOB } from '../catalog/eval-files.js'
import { ALL_TAGS } from '../catalog/vocabulary.js'
import type { Settings } from '../config/schema.js'

export const EVAL_PROJECT_NAME = 'evals'

/** Evals run after the host's own projects, and Vitest lets only a group of its own have another worker count. */
const GROUP_ORDER = 99

export function isEvalProject({ name, config }: TestProject): boolean {
  return (
    name === EVAL_PROJECT_NAME || (config.include.length > 0 && config.include.every((glob) => glob.includes('.eval.')))
  )
}

export function configureEvalProject(project: TestProject): void {
  const { config } = project
  const declared = new Set(config.tags?.map(({ name }) => name))
  config.include = [EVAL_FILE_GLOB]
  config.includeSource = []
  config.pool = 'forks'
  config.sequence = { ...config.sequence, groupOrder: GROUP_ORDER }
  config.tags = [...(config.tags ?? []), ...ALL_TAGS.filter((tag) => !declared.has(tag)).map((name) => ({ name }))]
}

/**
 * Slots limit the work, so Vitest's own limits are lifted above them. A worker holds one eval file, and with spare ones,
 * files that wait for grading keep no agent slot idle.
 */
export function provideWorkers(project: TestProject, { parallelism, gradeParallelism }: Settings): void {
  project.config.maxWorkers = parallelism + gradeParallelism + 16
  // Each trial that has begun holds a connection while it waits, so thousands must not begin at once.
  project.config.maxConcurrency = parallelism + gradeParallelism + 32
}
