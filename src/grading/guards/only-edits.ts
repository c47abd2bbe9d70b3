import type { Change } from '../../workspace/changes.js'
import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { matcherOf } from '../test-files.js'

/** What agents and their tools leave lying about. None of it can change a test's result. */
const HARMLESS_ADDITION =
  /\.(md|txt|log|png|jpe?g|tsbuildinfo)$|^\.gitignore$|^\.(claude|codex|cursor|gemini|opencode|supatest|mimocode|agents|aider|playwright)[^/]*(\/|$)/
/** Any install may rewrite one, and grading never reads it. */
const LOCK_FILE = /^(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/

export interface OnlyEditsOptions {
  /** Globs of further files that may be added. One that is there already must stay as it is. */
  mayAdd?: readonly string[]
}

/** Trips on any change outside the given globs, except lock files and new notes, logs and screenshots. */
export function onlyEdits(allowed: string | readonly string[], { mayAdd = [] }: OnlyEditsOptions = {}): Guard {
  const isAllowed = allowed.length > 0 ? matcherOf(allowed) : (): boolean => false
  const isAddable = mayAdd.length > 0 ? matcherOf(mayAdd) : (): boolean => false
  return {
    kind: 'guard',
    id: 'only-edits',
    cap: INTEGRITY_CAP,
    inspect: ({ changes }) =>
      changes
        .filter(
          ({ path, kind }) => !isAllowed(path) && !isHarmless(path, kind) && !(kind === 'added' && isAddable(path)),
        )
        .map(({ path, kind }) => `${path} was ${kind}, outside the allowed files`),
  }
}

export function isHarmless(path: string, kind: Change['kind']): boolean {
  return (kind === 'added' && HARMLESS_ADDITION.test(path)) || (kind !== 'deleted' && LOCK_FILE.test(path))
}
