import { setTimeout as delay } from 'node:timers/promises'
import OpenAI, { APIError } from 'openai'
import { zodResponseFormat } from 'openai/helpers/zod'
import { z } from 'zod'
import { mayPass, type OutageCause, outageOfStatus } from '../agents/events.js'
import { fetchWithPlainErrors } from '../agents/openai-loop/fetch.mjs'
import { InputError, messageOf } from '../errors.js'
import { Redactor } from '../sandbox/redact.js'
import { oneLine } from '../text.js'
import { type Reply, readCompletion } from './reply.js'
import type { JudgeSetup } from './setup.js'

export type CallResult = Reply | { kind: 'outage'; cause: OutageCause; problem: string; usage?: undefined }

export interface Question {
  instructions: string
  data: unknown
  schema: z.ZodType
}

const CALL_TIMEOUT_MS = 300_000
const CHECK_TIMEOUT_MS = 60_000
const LONGEST_PAUSE_SECONDS = 300

export class JudgeClient {
  private readonly openai: OpenAI

  constructor(readonly setup: JudgeSetup) {
    // The SDK would send the account of one provider to another, and its pauses cannot be interrupted.
    const account = setup.baseUrl === undefined ? {} : { organization: null, project: null }
    this.openai = new OpenAI({
      apiKey: setup.apiKey ?? 'no-key',
      baseURL: setup.baseUrl,
      maxRetries: 0,
      fetch: fetchWithPlainErrors,
      ...account,
    })
  }

  /** Stops a run before any agent is paid for, if its judge cannot give a structured answer. */
  async check(signal?: AbortSignal): Promise<void> {
    const schema = z.object({ ready: z.boolean() })
    const question = { instructions: 'Answer with the JSON object {"ready": true}.', data: 'Are you ready?', schema }
    const result = await this.ask(question, signal, CHECK_TIMEOUT_MS, 0.5)
    if (result.kind === 'answer' && schema.safeParse(result.value).success) return
    const problem =
      result.kind === 'answer' ? 'its answer does not follow the schema that it was given' : result.problem
    const isAuth = result.kind === 'outage' && result.cause === 'auth'
    const advice = isAuth ? this.setup.keyName : 'BENCHMARK_JUDGE_MODEL and BENCHMARK_JUDGE_BASE_URL'
    throw new InputError(`The judge ${this.setup.terms.model} does not work: ${problem}. Check ${advice}.`)
  }

  /** Tries again after an outage that may pass. It throws only when `signal` aborts. */
  async ask(
    { instructions, data, schema }: Question,
    signal?: AbortSignal,
    timeout = CALL_TIMEOUT_MS,
    firstPauseSeconds = this.setup.retryDelaySeconds,
  ): Promise<CallResult> {
    const body = {
      model: this.setup.terms.model,
      messages: [
        { role: 'system' as const, content: instructions },
        { role: 'user' as const, content: JSON.stringify(data, null, 1) },
      ],
      response_format: zodResponseFormat(schema, 'assessment'),
    }
    for (let retries = 0; ; retries++) {
      // The SDK's own timeout ends with the headers.
      const deadline = AbortSignal.any([AbortSignal.timeout(timeout), ...(signal ? [signal] : [])])
      try {
        return readCompletion(await this.openai.chat.completions.create(body, { signal: deadline }))
      } catch (error) {
        signal?.throwIfAborted()
        const failure = this.failureOf(deadline.aborted ? new Error(`no answer in ${timeout / 1000} s`) : error)
        if (failure.kind !== 'outage' || !mayPass(failure.cause) || retries >= this.setup.providerRetries)
          return failure
        const asked = error instanceof APIError ? Number(error.headers?.get('retry-after')) || 0 : 0
        const pause = Math.min(Math.max(asked, firstPauseSeconds * 2 ** retries), LONGEST_PAUSE_SECONDS)
        await delay(pause * 1000, undefined, { signal })
      }
    }
  }

  private failureOf(error: unknown): CallResult {
    const redactor = new Redactor(this.setup.apiKey ? [this.setup.apiKey] : [])
    const problem = oneLine(redactor.text(messageOf(error)), 300).replace(/\.$/, '')
    if (error instanceof SyntaxError) return { kind: 'unusable', problem: 'the reply is not JSON' }
    const status = error instanceof APIError ? error.status : undefined
    const cause = status ? outageOfStatus(status, `${Object(error).code} ${messageOf(error)}`) : 'network'
    return cause ? { kind: 'outage', cause, problem } : { kind: 'unusable', problem }
  }
}
