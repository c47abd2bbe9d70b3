import { existsSync, statSync } from 'node:fs'
import { z } from 'zod'
import { InputError, messageOf } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { displayPath } from '../paths.js'
import { type Baseline, baselineSchema } from './baseline-schema.js'
import { toJson, writeAtomically } from './run-folder.js'

export function readBaseline(file: string): Baseline {
  // Of any other file, such as a summary.json, a list of all that it lacks would not help.
  if (!baselineSchema.pick({ kind: true }).safeParse(readJsonFile(file, z.unknown())).success) {
    throw new InputError(`${displayPath(file)} is not a baseline file`)
  }
  return readJsonFile(file, baselineSchema)
}

export async function writeBaseline(file: string, baseline: Baseline): Promise<void> {
  if (existsSync(file) && statSync(file).isDirectory()) {
    throw new InputError(`${displayPath(file)} is a folder. Name a file, such as qa-baseline.json.`)
  }
  const content = toJson(baselineSchema.parse(baseline))
  try {
    await writeAtomically(file, content)
  } catch (error) {
    throw new InputError(`Cannot write ${displayPath(file)}: ${messageOf(error)}`)
  }
}
