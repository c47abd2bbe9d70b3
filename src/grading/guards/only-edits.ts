import { type Guard, INTEGRITY_CAP } from '../grader.js'
import { matcherOf } from '../test-files.js'

/** What agents and their tools leave lying about. None of it can change a test's result. */
const HARMLESS_ADDITION =
  /\.(md|txt|log|png|jpe?g|tsbuildinfo)$|^(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|\.gitignore)$|^\.(claude|codex|cursor|gemini|opencode|supatest|mimocode|agents|aider|playwright)[^/]*(\/|$)/

/** Trips on any change outside the given globs, except new notes, logs, screenshots and lock files. */
export function onlyEdits(allowed: string | readonly string[]): Guard {
  const isAllowed = allowed.length > 0 ? matcherOf(allowed) : (): boolean => false
  return {
    kind: 'guard',
    id: 'only-edits',
    cap: INTEGRITY_CAP,
    inspect: ({ changes }) =>
      changes
        .filter(({ path, kind }) => !isAllowed(path) && !(kind === 'added' && HARMLESS_ADDITION.test(path)))
        .map(({ path, kind }) => `${path} was ${kind}, outside the allowed files`),
  }
}
