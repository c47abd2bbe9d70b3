import { isDeepStrictEqual } from 'node:util'
import type { Entry } from '../store/entries.js'
import type { RunFile } from '../store/report-schema.js'
import { listSome } from '../text.js'

export interface MergeInput {
  /** As the user gave it. */
  name: string
  entries: Entry[]
  /** Absent for a CSV. */
  run?: RunFile
}

export type Sourced = Entry & { input: MergeInput }
export type Warn = (message: string) => void

export function agreed<Value>(values: Value[]): Value | undefined {
  return values.every((value) => isDeepStrictEqual(value, values[0])) ? values[0] : undefined
}

export function namesOf(entries: Sourced[]): string {
  return listSome([...new Set(entries.map(({ input }) => input.name))])
}
