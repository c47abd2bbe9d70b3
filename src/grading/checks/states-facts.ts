import { oneLine } from '../../text.js'
import { resolveInTree } from '../../workspace/links.js'
import { textOf } from '../../workspace/tree.js'
import type { Check, CheckOptions, CheckResult } from '../grader.js'

type Plain = string | number | boolean | null

/** The right value, the right set of values, or a test of the value. */
export type Fact = Plain | readonly Plain[] | ((stated: unknown) => boolean)

export interface StatesFactsOptions extends CheckOptions {
  /** Facts without which the answer is worth nothing. */
  essential?: readonly string[]
}

/**
 * Scores the share of facts that a JSON answer has right. Keys may be dotted paths.
 * A set scores its overlap with the right one, so listing everything loses.
 */
export function statesFacts(file: string, facts: Record<string, Fact>, options: StatesFactsOptions = {}): Check {
  const { essential = [], metric, weight } = options
  if (Object.keys(facts).length === 0) throw new RangeError('statesFacts() needs at least one fact')
  const unknown = essential.find((key) => !Object.hasOwn(facts, key))
  if (unknown !== undefined)
    throw new RangeError(`statesFacts(): "${unknown}" is essential, but is not one of the facts`)
  return {
    kind: 'check',
    id: 'states-facts',
    metric,
    weight,
    async evaluate({ after }) {
      const text = textOf(after, resolveInTree(after, file) ?? file)
      if (text === undefined) return { score: 0, reason: `${file} was not written` }
      const answer = parseJson(text)
      return answer === undefined
        ? { score: 0, reason: `${file} is not valid JSON` }
        : compare(answer, facts, essential)
    },
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function compare(answer: unknown, facts: Record<string, Fact>, essential: readonly string[]): CheckResult {
  const marks = Object.entries(facts).map(([key, fact]) => {
    const stated = key.split('.').reduce((value, name) => Object(value)[name], answer)
    return { key, fact, stated, mark: stated === undefined ? 0 : markOf(fact, stated) }
  })
  const wrong = marks.filter(({ mark }) => mark < 1)
  const remarks = wrong.map(({ key, fact, stated }) => {
    const got = stated === undefined ? 'is missing' : `is ${oneLine(toJson(stated), 80)}`
    const expected = typeof fact === 'function' ? 'which is wrong' : `expected ${JSON.stringify(fact)}`
    return `${key}${essential.includes(key) ? ' (essential)' : ''} ${got}, ${expected}`
  })
  const total = marks.reduce((sum, { mark }) => sum + mark, 0)
  return {
    score: wrong.some(({ key }) => essential.includes(key)) ? 0 : total / marks.length,
    reason: [`${marks.length - wrong.length}/${marks.length} facts right`, ...remarks].join('; '),
  }
}

function markOf(fact: Fact, stated: unknown): number {
  if (typeof fact === 'function') return holds(fact, stated) ? 1 : 0
  if (!Array.isArray(fact)) return canonical(fact) === canonical(stated) ? 1 : 0
  const [right, given] = [new Set(fact.map(canonical)), new Set([stated].flat().map(canonical))]
  const union = new Set([...right, ...given]).size
  return union === 0 ? 1 : (right.size + given.size - union) / union
}

/** A test that throws has met a value of the wrong shape. That is a wrong answer, and must not unscore the trial. */
function holds(test: (stated: unknown) => boolean, stated: unknown): boolean {
  try {
    return test(stated)
  } catch {
    return false
  }
}

/** `"3"` states the same as `3`, `" App-Bug"` the same as `"app-bug"`, and `"./src/a.ts"` the same as `"src/a.ts"`. */
function canonical(value: unknown): string {
  return typeof value === 'string' ? value.trim().toLowerCase().replace(/^\.\//, '') : toJson(value)
}

/** JSON.parse reads deeper nesting than JSON.stringify can write. */
function toJson(value: unknown): string {
  try {
    return JSON.stringify(value)
  } catch {
    return 'nested too deeply'
  }
}
