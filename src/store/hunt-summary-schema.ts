import { z } from 'zod'

export const HUNT_FIGURES = [
  ...['findings', 'correct', 'incorrect', 'unmatched', 'duplicates'],
  ...['precision', 'recall', 'score', 'costPerRun', 'costPerCorrect'],
] as const

const interval = z.tuple([z.number(), z.number()]).nullable()

/** `score` is the severity score, ratios run from 0 to 1, and what is unknown or undefined is null. */
const figuresSchema = z.object({
  agent: z.string(),
  /** The time limit, such as `30 min`. */
  effort: z.string(),
  ...(Object.fromEntries(HUNT_FIGURES.map((name) => [name, z.number().nullable()])) as Record<
    HuntFigure,
    z.ZodNullable<z.ZodNumber>
  >),
  ci95: z.record(z.enum(HUNT_FIGURES), interval),
  /** How many bugs there were to find in a run. */
  bugs: z.number().nullable(),
  runs: z.int().min(1),
})

/** Means over one agent's runs in one area. Its intervals are over those runs. */
const huntRowSchema = figuresSchema.extend({ app: z.string(), area: z.string() })

/** Sums of an agent's rows, and ratios of those sums. Its intervals take the areas as a sample. */
const huntTotalSchema = figuresSchema.extend({ areas: z.int().min(1) })

export const huntSummarySchema = z.object({ rows: z.array(huntRowSchema), totals: z.array(huntTotalSchema) })

export type HuntFigure = (typeof HUNT_FIGURES)[number]
export type HuntFigures = z.infer<typeof figuresSchema>
export type HuntRow = z.infer<typeof huntRowSchema>
export type HuntTotal = z.infer<typeof huntTotalSchema>
export type HuntSummary = z.infer<typeof huntSummarySchema>
