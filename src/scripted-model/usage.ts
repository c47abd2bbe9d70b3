/** The usage of one reply. No count includes another. */
export interface ReplyUsage {
  input: number
  cacheRead: number
  cacheWrite: number
  visibleOutput: number
  reasoning: number
}

/** In the buckets of a trial's `tokenUsage`. */
export interface Tally {
  /** Replies that were sent. A failure is not one. */
  requests: number
  inputTokens: number
  cachedInputTokens: number
  cacheCreationInputTokens: number
  outputTokens: number
  totalTokens: number
}

/** `side` counts the requests without tools, such as for a title. The other fields leave them out. */
export type Totals = Tally & { side: Tally }

export const EMPTY_TALLY: Tally = {
  requests: 0,
  inputTokens: 0,
  cachedInputTokens: 0,
  cacheCreationInputTokens: 0,
  outputTokens: 0,
  totalTokens: 0,
}

/** Every bucket and turn differs, so that a reader that swaps, drops or doubles one gets a wrong total. */
export function madeUpUsage(turn: number, hasCacheWrites: boolean): ReplyUsage {
  return {
    input: 1009 + 53 * turn,
    cacheRead: 2003 + 101 * turn,
    cacheWrite: hasCacheWrites ? 307 + 13 * turn : 0,
    visibleOutput: 41 + 7 * turn,
    reasoning: 11 + 3 * turn,
  }
}

export function allInput(usage: ReplyUsage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite
}

export function allOutput(usage: ReplyUsage): number {
  return usage.visibleOutput + usage.reasoning
}

export function addReply(tally: Tally, usage: ReplyUsage): Tally {
  return {
    requests: tally.requests + 1,
    inputTokens: tally.inputTokens + usage.input,
    cachedInputTokens: tally.cachedInputTokens + usage.cacheRead,
    cacheCreationInputTokens: tally.cacheCreationInputTokens + usage.cacheWrite,
    outputTokens: tally.outputTokens + allOutput(usage),
    totalTokens: tally.totalTokens + usage.input + usage.cacheWrite + allOutput(usage),
  }
}
