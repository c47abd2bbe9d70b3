import { z } from 'zod'
import { filledText } from '../json-file.js'
import { contextHintsSchema } from './context-hints.js'
import { huntFieldsSchema } from './hunt-terms.js'
import { repositorySchema } from './repository.js'
import { CAPABILITIES, DIFFICULTIES, GRADERS, METRICS, MODES } from './vocabulary.js'

const folderName = filledText.regex(/^\w[\w.-]*$/, 'must be a folder name made of letters, digits and . _ -')
const lowerCase = z.string().trim().toLowerCase()

const requirement = z
  .string()
  .trim()
  .regex(
    /^(browser|binary:\S+|device:(android|ios))$/i,
    'must be "browser", "binary:<command>", "device:android" or "device:ios"',
  )
  .transform((value) => value.replace(/^(device:)?\w+/i, (kind) => kind.toLowerCase()))

const criteria = z
  .array(z.string().trim())
  .default([])
  .transform((texts) => texts.filter(Boolean))

/** Other kinds only describe what is in `project/` already. */
const modification = z.union([
  z.object({ type: z.literal('delete'), pattern: filledText }),
  z.object({ type: z.literal('delete'), file: filledText }).transform(({ type, file }) => ({ type, pattern: file })),
  z.object({ type: z.literal('replace'), file: filledText, find: z.string().min(1), replace: z.string() }),
  z
    .union([
      z.string(),
      z.object({
        type: z
          .string()
          .regex(/^(?!(delete|replace)$)/)
          .optional(),
      }),
    ])
    .transform(() => undefined),
])

/** Unknown keys are allowed at the top, where other tools keep their notes, but not where a typo changes a score. */
export const fixtureFileSchema = z.object({
  evalId: folderName,
  name: filledText,
  mode: lowerCase.pipe(z.enum(MODES)),
  task: filledText,
  passCriteria: criteria,
  failCriteria: criteria,
  modifications: z
    .array(modification)
    .nullish()
    .transform((list) => (list ?? []).filter((each) => each !== undefined)),
  logsFile: filledText.nullish(),
  tier: z.int().nullish(),
  baseTemplate: folderName.nullish(),
  qaBench: z
    .strictObject({
      capability: lowerCase.pipe(z.enum(CAPABILITIES)).optional(),
      difficulty: lowerCase.pipe(z.enum(DIFFICULTIES)).optional(),
      metricIds: z.array(lowerCase.pipe(z.enum(METRICS))).default([]),
      /** Fixtures of another harness have it. Here every eval counts the same. */
      weight: z.number().optional(),
      suites: z.array(lowerCase.pipe(folderName)).default([]),
      gradedBy: lowerCase.pipe(z.enum(GRADERS)).optional(),
      requires: z.array(requirement).default([]),
      app: folderName.optional(),
      appBugs: z.array(folderName).default([]),
      hunt: huntFieldsSchema.optional(),
      context: contextHintsSchema.optional(),
      repository: repositorySchema.optional(),
    })
    .refine(({ app, hunt }) => app !== undefined || hunt === undefined, '"hunt" needs an "app"')
    .refine(({ appBugs, hunt }) => hunt === undefined || appBugs.length === 0, 'a "hunt" takes no "appBugs"')
    .refine(({ app, appBugs }) => app !== undefined || appBugs.length === 0, '"appBugs" needs an "app"')
    .prefault({}),
})

export type FixtureFile = z.output<typeof fixtureFileSchema>
