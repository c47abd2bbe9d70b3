import { z } from 'zod'

const share = z.number().min(0).max(1)

/** What decides a verdict apart from the evidence. Trials are comparable only under the same terms. */
export const judgeTermsSchema = z.object({
  provider: z.string(),
  model: z.string(),
  /** Of the instructions and the reply's schema. */
  promptHash: z.string(),
})

const criterionVerdictSchema = z.object({
  /** A `pass` criterion earns when it is met, and a `fail` criterion costs. */
  kind: z.enum(['pass', 'fail']),
  criterion: z.string(),
  verdict: z.enum(['met', 'partly', 'not-met']),
  quote: z.string(),
  /** False when the quote is not in the evidence. */
  quoteFound: z.boolean(),
  reason: z.string(),
})

/** What asking the judge took. A call for several trials is shared out evenly, and failed calls count. */
const inquirySchema = judgeTermsSchema.extend({
  inputTokens: z.number().nullable(),
  outputTokens: z.number().nullable(),
  cut: z.array(z.object({ section: z.string(), keptChars: z.int(), totalChars: z.int() })),
})

const rubric = z.object({
  weight: z.number().positive(),
  metric: z.string().optional(),
  /** False after a failed execution: a verdict can then only lower what the other checks gave. */
  canLift: z.boolean(),
})

/** Where the `rubric()` of a trial stands. */
export const judgementSchema = z.discriminatedUnion('status', [
  rubric.extend({ status: z.literal(['pending', 'no-judge']) }),
  /** No verdict could have earned anything. */
  rubric.extend({ status: z.literal('not-needed'), reason: z.string() }),
  rubric.extend({ status: z.literal('failed'), reason: z.string(), ...inquirySchema.shape }),
  rubric.extend({
    status: z.literal('judged'),
    criteria: z.array(criterionVerdictSchema),
    metricScores: z.record(z.string(), share),
    ...inquirySchema.shape,
  }),
])

export type JudgeTerms = z.infer<typeof judgeTermsSchema>
export type CriterionVerdict = z.infer<typeof criterionVerdictSchema>
export type RubricTerms = z.infer<typeof rubric>
export type Inquiry = z.infer<typeof inquirySchema>
export type Judgement = z.infer<typeof judgementSchema>
