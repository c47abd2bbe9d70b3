import type { Config } from '../config/load.js'
import type { Settings } from '../config/schema.js'
import { InputError } from '../errors.js'
import type { JudgeTerms } from '../store/judgement-schema.js'
import { PROMPT_HASH } from './prompt.js'

const PROVIDERS = {
  openai: { keyName: 'OPENAI_API_KEY', model: 'gpt-5-nano', modelAlias: 'DEEPEVAL_OPENAI_MODEL', baseUrl: undefined },
  google: {
    keyName: 'GOOGLE_API_KEY',
    model: 'gemini-3.1-flash-lite',
    modelAlias: 'DEEPEVAL_GEMINI_MODEL',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai/',
  },
}

type Limits = 'judgeBatchSize' | 'judgeParallelism' | 'batchCaseChars' | 'batchTotalCaseChars'

/** It holds a key, so it stays in the main process. */
export interface JudgeSetup extends Pick<Settings, Limits | 'providerRetries' | 'retryDelaySeconds'> {
  terms: JudgeTerms
  baseUrl?: string
  apiKey?: string
  keyName: string
}

export function judgeSetupOf({ settings, variables }: Config): JudgeSetup | undefined {
  const { judgeProvider: provider, judgeModel, judgeBaseUrl } = settings
  if (provider === undefined) return undefined
  const { keyName, model, modelAlias, baseUrl } = PROVIDERS[provider]
  const apiKey = variables[keyName]?.trim()
  if (apiKey === undefined && judgeBaseUrl === undefined) {
    throw new InputError(`BENCHMARK_JUDGE_PROVIDER is "${provider}", but ${keyName} is not set.`)
  }
  return {
    ...settings,
    terms: { provider, model: judgeModel ?? variables[modelAlias]?.trim() ?? model, promptHash: PROMPT_HASH },
    baseUrl: judgeBaseUrl ?? baseUrl,
    apiKey,
    keyName,
  }
}

export function hasSameTerms(a: JudgeTerms, b: JudgeTerms): boolean {
  return a.provider === b.provider && a.model === b.model && a.promptHash === b.promptHash
}
