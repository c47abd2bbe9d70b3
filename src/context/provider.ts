import type { ContextHints, TaskType } from '../catalog/context-hints.js'
import type { Mode } from '../catalog/vocabulary.js'
import type { ProvidedPack } from '../store/context-schema.js'
import type { Texts } from './project.js'

/** Picks the files for a task. It gets what the agent gets, and the fixture's hints: nothing of the key. */
export interface ContextProvider {
  /** Recorded with the run. Change it when the provider changes. */
  name: string
  provide(request: ContextRequest): ProvidedPack | Promise<ProvidedPack>
}

export interface ContextRequest extends Pick<ContextHints, 'negativeExamples' | 'regressions' | 'annotations'> {
  task: string
  /** The failure log, if the task has one. */
  log?: string
  mode: Mode
  taskType: TaskType
  /** How many files to select. Any further ones are dropped. */
  k: number
  files: Texts
}
