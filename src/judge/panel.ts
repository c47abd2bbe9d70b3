import pLimit from 'p-limit'
import { z } from 'zod'
import { allOf } from '../all-of.js'
import type { JudgeRequest } from '../store/judge-request.js'
import type { CriterionVerdict, Inquiry } from '../store/judgement-schema.js'
import { oneLine } from '../text.js'
import { sha256 } from '../workspace/tree.js'
import { blindRequest, createBlinder, type Hidden } from './blind.js'
import { cutToSize, type Fitted, intoBatches } from './budget.js'
import type { CallResult, JudgeClient } from './client.js'
import { type Answer, answerSchemaOf, criteriaOf, INSTRUCTIONS, present } from './prompt.js'

export type Ruling = Inquiry &
  (
    | { status: 'judged'; criteria: CriterionVerdict[]; metricScores: Record<string, number> }
    | { status: 'failed'; reason: string }
  )

export interface Submission {
  request: JudgeRequest
  /** Called as soon as this one is decided, so that an interruption loses no verdict. */
  onRuling(ruling: Ruling): void | Promise<void>
}

interface Case extends Fitted, Pick<Inquiry, 'inputTokens' | 'outputTokens'> {
  submission: Submission
}

/** After this many calls that were all retried in vain, the rest would only wait for the same answer. */
const OUTAGES_IN_A_ROW = 3

/** Judges blind, in batches. A case without a usable verdict is asked about once more, alone, and then given up. */
export async function judgeAll(
  submissions: Submission[],
  client: JudgeClient,
  hidden: Hidden,
  signal?: AbortSignal,
): Promise<void> {
  const { terms, judgeBatchSize, judgeParallelism, batchCaseChars, batchTotalCaseChars } = client.setup
  const blind = createBlinder(hidden)
  const cases = submissions
    .map((submission) => {
      const fitted = cutToSize(blindRequest(submission.request, blind), Math.min(batchCaseChars, batchTotalCaseChars))
      // In the order of the run, a place in the batch would belong to one agent.
      const place = sha256(JSON.stringify(fitted.request))
      return { ...fitted, submission, place, inputTokens: null, outputTokens: null }
    })
    .sort((a, b) => a.place.localeCompare(b.place))

  const limit = pLimit(judgeParallelism)
  let outages = 0
  let lastOutage: CallResult | undefined

  async function call(batch: Case[]): Promise<CallResult> {
    signal?.throwIfAborted()
    if (lastOutage && outages >= OUTAGES_IN_A_ROW) return lastOutage
    const byId = <Value>(map: (request: JudgeRequest) => Value): Record<string, Value> =>
      Object.fromEntries(batch.map(({ request }, index) => [idAt(index), map(request)]))
    const schema = z.object(byId((request) => answerSchemaOf(request, 'ask')))
    const result = await client.ask({ instructions: INSTRUCTIONS, data: byId(present), schema }, signal)
    outages = result.kind === 'outage' ? outages + 1 : 0
    if (result.kind === 'outage') lastOutage = result
    return result
  }

  async function hear(batch: Case[], isLastTry: boolean): Promise<void> {
    const result = await limit(call, batch)
    const again: Case[] = []
    for (const [index, each] of batch.entries()) {
      if (result.usage) {
        each.inputTokens = (each.inputTokens ?? 0) + result.usage.inputTokens / batch.length
        each.outputTokens = (each.outputTokens ?? 0) + result.usage.outputTokens / batch.length
      }
      const inquiry = { ...terms, inputTokens: each.inputTokens, outputTokens: each.outputTokens, cut: each.cut }
      const given = result.kind === 'answer' ? result.value[idAt(index)] : undefined
      const answer = answerSchemaOf(each.request, 'read').safeParse(given).data
      if (answer) await each.submission.onRuling({ ...inquiry, status: 'judged', ...verdictsIn(answer, each) })
      else if (result.kind !== 'outage' && !isLastTry) again.push(each)
      else {
        const flaw = given === undefined ? 'it skipped this case' : 'its verdict does not follow the schema'
        await each.submission.onRuling({
          ...inquiry,
          status: 'failed',
          reason: result.kind === 'answer' ? flaw : result.problem,
        })
      }
    }
    await allOf(again.map((each) => hear([each], true)))
  }

  await allOf(intoBatches<Case>(cases, judgeBatchSize, batchTotalCaseChars).map((batch) => hear(batch, false)))
}

function idAt(index: number): string {
  return `case${index + 1}`
}

function verdictsIn(
  answer: Answer,
  { request, submission }: Case,
): Pick<Ruling & { status: 'judged' }, 'criteria' | 'metricScores'> {
  const shown = Object.values(request.evidence).join('\n')
  const haystack = bare(shown)
  const criteria = criteriaOf(submission.request).flatMap(({ id, kind, text }) => {
    const given = answer.criteria[id]
    if (!given) return []
    const { quote, reason, verdict } = given
    const quoteFound = quote.split(/\.{3}|…/).every((part) => haystack.includes(bare(part)))
    return { kind, criterion: text, verdict, quote: quote.slice(0, 1000), quoteFound, reason: oneLine(reason, 1000) }
  })
  const scores = Object.entries(answer.metricScores ?? {}).flatMap(([id, score]) =>
    typeof score === 'number' ? [[id, score] as const] : [],
  )
  return { criteria, metricScores: Object.fromEntries(scores) }
}

/** A true quote may still lack a diff's marks, or keep the escapes of JSON. */
function bare(text: string): string {
  return text.replace(/\\[nt]|[^\p{L}\p{N}]/gu, '').toLowerCase()
}
