import { homedir } from 'node:os'
import path from 'node:path'
import { type Settings, variableName } from '../config/schema.js'
import { InputError } from '../errors.js'
import { expandHome } from '../paths.js'
import { readBaseline } from '../store/baseline-file.js'
import type { Baseline } from '../store/baseline-schema.js'

/** Finds, before anything is spent, the settings that would only fail once the agents are done. Gives the baseline. */
export function checkEnding(root: string, settings: Settings): Baseline | undefined {
  if (settings.supatestEvalDashboardUpload && settings.supatestEvalDashboardStrict) dashboardOf(settings)
  return loadBaseline(root, settings)
}

export function loadBaseline(root: string, { baseline, failOnRegression }: Settings): Baseline | undefined {
  const advice = '"qa-bench baseline <run id> <file>" writes one.'
  if (baseline === undefined) {
    if (!failOnRegression) return undefined
    throw new InputError(`BENCHMARK_FAIL_ON_REGRESSION is on, but BENCHMARK_BASELINE names no baseline file. ${advice}`)
  }
  try {
    return readBaseline(path.resolve(root, expandHome(baseline, homedir())))
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    throw new InputError(`BENCHMARK_BASELINE needs a baseline, but ${error.message}. ${advice}`)
  }
}

/** Where to upload. No message repeats a value, since either may be secret. */
export function dashboardOf(settings: Settings): { url: URL; apiKey: string } {
  const { supatestEvalDashboardUrl: base, supatestEvalDashboardApiKey: apiKey } = settings
  const [urlName, keyName] = [variableName('supatestEvalDashboardUrl'), variableName('supatestEvalDashboardApiKey')]
  if (base === undefined) throw new InputError(`The dashboard upload is on, but ${urlName} is not set.`)
  if (apiKey === undefined) throw new InputError(`The dashboard upload is on, but ${keyName} is not set.`)
  if (!/^[!-~]+$/.test(apiKey))
    throw new InputError(`${keyName} has a space or a character that a header cannot carry.`)
  const url = new URL(base)
  if (url.username || url.password) throw new InputError(`${urlName} takes a URL without a user name or password.`)
  url.pathname = url.pathname.replace(/(\/api\/v1(\/ingest)?)?\/*$/, '/api/v1/ingest')
  return { url, apiKey }
}
