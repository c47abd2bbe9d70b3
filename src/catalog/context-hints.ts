import { z } from 'zod'
import { filledText } from '../json-file.js'
import type { Mode } from './vocabulary.js'

export const K_OF_TASK_TYPE = { fix: 6, feature: 8, refactor: 10, other: 8 } as const

export type TaskType = keyof typeof K_OF_TASK_TYPE

/** A path or glob from the workspace's root, however it was typed. */
export const workspacePath = filledText.transform((path) => path.replaceAll('\\', '/').replace(/^\.\//, ''))

/** `qaBench.context` in a `fixture.json`: what a team knows before the task is solved. It is no part of the key. */
export const contextHintsSchema = z.strictObject({
  taskType: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(['fix', 'feature', 'refactor', 'other']))
    .optional(),
  /** Files that look relevant and are not. */
  negativeExamples: z.array(workspacePath).default([]),
  regressions: z.array(z.strictObject({ summary: filledText, files: z.array(workspacePath).min(1) })).default([]),
  /** A `symbol` makes a note checkable: the file must define it. */
  annotations: z
    .array(z.strictObject({ file: workspacePath, note: filledText, symbol: filledText.optional() }))
    .default([]),
  /** What the policy lets no agent change. Default: the files that steer the test runner. */
  forbidden: z.array(workspacePath).optional(),
})

export type ContextHints = z.output<typeof contextHintsSchema>

export function taskTypeOf(mode: Mode, hints: ContextHints | undefined): TaskType {
  if (hints?.taskType) return hints.taskType
  return mode === 'fix' ? 'fix' : mode === 'build' || mode === 'test-feature' ? 'feature' : 'other'
}
