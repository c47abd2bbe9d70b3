import type { Check, CheckOptions } from '../grader.js'

type Scored = number | { score: number; reason?: string }

/** A check of your own. `score` gives a number from 0 to 1, best with a reason that a person can act on. */
export function check(id: string, score: () => Scored | Promise<Scored>, options: CheckOptions = {}): Check {
  return {
    ...options,
    kind: 'check',
    id,
    async evaluate() {
      const result = await score()
      return typeof result === 'object' && result !== null
        ? { score: result.score, reason: result.reason }
        : { score: result }
    },
  }
}
