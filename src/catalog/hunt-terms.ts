import { z } from 'zod'
import { filledText } from '../json-file.js'

export const accountSchema = z.object({ username: filledText, password: z.string(), role: filledText.optional() })

export const entryPointSchema = z.object({
  path: z.string().trim().regex(/^\//, 'must begin with /'),
  directions: z.string().trim().default(''),
})

/** `qaBench.hunt` in a `fixture.json`. The fixture's `task` is the scope. */
export const huntFieldsSchema = z.strictObject({
  area: filledText,
  entryPoints: z.array(entryPointSchema).default([{ path: '/', directions: '' }]),
  /** The first is the main one. */
  accounts: z.array(accountSchema).default([]),
  /** Replaces the brief's sentence on signing in. */
  authentication: filledText.optional(),
  testResponsiveness: z.boolean().default(false),
})

export type Account = z.infer<typeof accountSchema>

export interface HuntTerms extends z.infer<typeof huntFieldsSchema> {
  app: string
  /** The area's short name, for selecting it. */
  areaId: string
  /** Replay needs seeded bugs. Any other app is graded against labels. */
  method: 'replay' | 'labels'
  /** For the app. */
  variables: Record<string, string>
  /** The folders with the labels of the app's other areas. */
  otherAreas: string[]
}

/** In a key: the seeded bugs of a hunt. */
export const HUNT_KEY_FILE = 'hunt.json'
export const GROUND_TRUTH_FILE = 'ground-truth.json'
export const KNOWN_INVALID_FILE = 'known-invalid.json'

export function huntIdOf(app: string, areaId: string): string {
  return `hunt-${app}-${areaId}`
}

export function slugOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '')
}
