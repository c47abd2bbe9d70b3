import { existsSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { GROUND_TRUTH_FILE, KNOWN_INVALID_FILE } from '../catalog/hunt-terms.js'
import { readJsonFile } from '../json-file.js'
import { severitySchema } from '../store/hunt-schema.js'
import type { BugLabel, InvalidLabel } from '../store/labels.js'

const text = z.string().default('')

/** A list of lists is alternative routes to one bug. */
const steps = z.union([
  z.array(z.string()),
  z
    .array(z.array(z.string()))
    .transform((routes) => routes.flatMap((route, index) => [`Route ${index + 1}:`, ...route])),
])

export const labelFileSchema = z.object({
  name: z.string().trim().min(1),
  ...{ summary: text, expected: text, actual: text, reproSteps: steps.default([]) },
  matchingGuidance: z.string().optional().catch(undefined),
})

const severity = z.preprocess((value) => (/^\s*\d\s*$/.test(String(value)) ? Number(value) : value), severitySchema)

export function readGroundTruth(dir: string): BugLabel[] {
  const schema = z.object({ bugs: z.array(labelFileSchema.extend({ severity })) })
  // Some labels have no id, and nothing keeps two from sharing one.
  return readJsonFile(path.join(dir, GROUND_TRUTH_FILE), schema).bugs.map((bug, index) => ({
    ...bug,
    id: `label-${index + 1}`,
  }))
}

export function readKnownInvalid(dir: string): InvalidLabel[] {
  const file = path.join(dir, KNOWN_INVALID_FILE)
  const schema = z.object({ bugs: z.array(labelFileSchema.extend({ reason: text })) })
  return existsSync(file) ? readJsonFile(file, schema).bugs : []
}
