import { z } from 'zod'
import { CAPABILITIES, DIFFICULTIES, GRADERS, METRICS, MODES } from './vocabulary.js'

const filledText = z.string().trim().min(1, 'must not be empty')
const folderName = filledText.regex(/^\w[\w.-]*$/, 'must be a folder name made of letters, digits and . _ -')
const lowerCase = z.string().trim().toLowerCase()

const requirement = z
  .string()
  .trim()
  .regex(/^(browser|binary:\S+)$/i, 'must be "browser" or "binary:<command>"')
  .transform((value) => value.replace(/^\w+/, (kind) => kind.toLowerCase()))

/** Unknown keys are allowed at the top, where other tools keep their notes, but not where a typo changes a score. */
export const fixtureFileSchema = z.object({
  evalId: folderName,
  name: filledText,
  mode: lowerCase.pipe(z.enum(MODES)),
  task: filledText,
  passCriteria: z.array(z.string()).default([]),
  failCriteria: z.array(z.string()).default([]),
  logsFile: filledText.nullish(),
  tier: z.int().nullish(),
  baseTemplate: folderName.nullish(),
  qaBench: z
    .strictObject({
      capability: lowerCase.pipe(z.enum(CAPABILITIES)).optional(),
      difficulty: lowerCase.pipe(z.enum(DIFFICULTIES)).optional(),
      metricIds: z.array(lowerCase.pipe(z.enum(METRICS))).default([]),
      weight: z.number().optional(),
      suites: z.array(lowerCase.pipe(folderName)).default([]),
      gradedBy: lowerCase.pipe(z.enum(GRADERS)).default('rules'),
      requires: z.array(requirement).default([]),
      app: folderName.optional(),
      appBugs: z.array(folderName).default([]),
    })
    .refine(({ app, appBugs }) => app !== undefined || appBugs.length === 0, '"appBugs" needs an "app"')
    .prefault({}),
})

export type FixtureFile = z.output<typeof fixtureFileSchema>
