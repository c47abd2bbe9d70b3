/** Each mode has all that the one before it has. */
export const CONTEXT_MODES = ['no-context', 'agents-md', 'context-pack', 'loop-enabled-harness'] as const

export type ContextMode = (typeof CONTEXT_MODES)[number]

// A model's name may hold an @ too, and a merge may add " [run]".
const MODE_IN_NAME = new RegExp(`@(${CONTEXT_MODES.join('|')})(?= \\[|$)`, 'i')

/** `codex:gpt@agents-md` is `codex:gpt` in that mode. `written` is undefined when the name has none. */
export function splitMode(name: string): { agent: string; mode: ContextMode; written?: ContextMode } {
  const written = CONTEXT_MODES.find((mode) => mode === MODE_IN_NAME.exec(name)?.[1]?.toLowerCase())
  return { agent: name.replace(MODE_IN_NAME, ''), mode: written ?? 'no-context', written }
}

export function nameInMode(agent: string, mode: ContextMode): string {
  return mode === 'no-context' ? agent : `${agent}@${mode}`
}

export function hasPack(mode: ContextMode): boolean {
  return mode === 'context-pack' || mode === 'loop-enabled-harness'
}
