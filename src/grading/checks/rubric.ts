import type { CheckOptions, Rubric } from '../grader.js'

export interface RubricOptions extends CheckOptions {
  /** Treat every check like one that runs code: unless together they pass, the judge can only lower the score. */
  checksDecide?: boolean
}

/** Asks the judge about the fixture's `passCriteria` and `failCriteria`, once all agents have finished. */
export function rubric(options: RubricOptions = {}): Rubric {
  return { ...options, kind: 'rubric', id: 'rubric' }
}
