import { z } from 'zod'

const failureSchema = z.object({
  title: z.string(),
  message: z.string(),
  /** As the runner sees it. */
  file: z.string().optional(),
  line: z.int().optional(),
  /** The lines that led to the error, innermost first. */
  thrownAt: z.string().optional(),
})

/** What our reporters send out of a test runner, one JSON line each. */
export const runnerEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['start', 'passed', 'skipped', 'end']) }),
  z.object({ type: z.literal('failed'), failure: failureSchema }),
  z.object({ type: z.literal('crashed'), message: z.string() }),
])

export type RunnerEvent = z.infer<typeof runnerEventSchema>
export type Failure = z.infer<typeof failureSchema>
