import { invalidSelector } from '../errors.js'

/** Reads a selector from left to right, passing over white space. */
export class Scanner {
  rest: string

  constructor(readonly selector: string) {
    this.rest = selector.trim()
  }

  /** `pattern` starts with `^`. */
  take(pattern: RegExp): string | undefined {
    const found = pattern.exec(this.rest)?.[0]
    if (found !== undefined) this.rest = this.rest.slice(found.length).trimStart()
    return found
  }

  expect(pattern: RegExp, what: string): string {
    return this.take(pattern) ?? this.fail(`expected ${what} ${this.rest ? `at '${this.rest}'` : 'at the end'}`)
  }

  fail(problem: string): never {
    throw invalidSelector(this.selector, problem)
  }
}
