import { z } from 'zod'

/** How `qa-bench` tells the Vitest process that it starts that this is no benchmark run. */
export const ERRAND_VARIABLE = 'QA_BENCH_ERRAND'

const errandSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('validate'), referenceRuns: z.int().min(1) }),
  z.object({ kind: z.literal(['prepare', 'grade']), dir: z.string(), huntSeed: z.int().optional() }),
])

export type Errand = z.infer<typeof errandSchema>

export function readErrand(json: string | undefined): Errand | undefined {
  return json ? errandSchema.parse(JSON.parse(json)) : undefined
}
