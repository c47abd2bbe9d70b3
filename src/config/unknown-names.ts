import { closest } from 'fastest-levenshtein'
import { InputError } from '../errors.js'
import { agentSettingsSchema, settingsSchema, VARIABLE_PREFIX, variableName } from './schema.js'
import type { Source } from './sources.js'

/** Reserved for spend caps and gates. Ignoring one would cost money or let a regression through. */
const UNSUPPORTED_SAFEGUARD = /^BENCHMARK_(MAX_COST_USD|MAX_TOKENS|MIN_SCORE|BASELINE|FAIL_ON_REGRESSION)$/

const UNSUPPORTED =
  /^BENCHMARK_((JUDGE|BATCH|TOKEN|SUPATEST_EVAL)_.*|SUPATEST_(PROJECT_ID|MACHINE_MODE)|TIME_LIMIT|CONTEXT_MODES|MAX_LOOPS|OVERALL_QA_WEIGHT|PROVIDER_RETRIES|REGRESSION_THRESHOLD|DISABLE_PREFLIGHT|PREVENT_CHEATING)$/

/** One warning for each `BENCHMARK_` name that has no effect. */
export function warnOfUnknownNames(sources: Source[], agents: string[]): string[] {
  const agentOptions = Object.keys(agentSettingsSchema.shape)
  const known = [
    ...Object.keys(settingsSchema.shape).map((option) => variableName(option)),
    ...agents.flatMap((agent) => agentOptions.map((option) => variableName(option, agent))),
  ]
  const agentSuffixes = agentOptions.map((option) => variableName(option).replace('BENCHMARK', ''))

  return sources.flatMap(({ origin, values }) =>
    Object.keys(values)
      .filter((name) => name.toUpperCase().startsWith(VARIABLE_PREFIX) && !known.includes(name))
      .flatMap((name) => {
        if (UNSUPPORTED_SAFEGUARD.test(name) && !/^(0|false|off|no)$/i.test(String(values[name]))) {
          throw new InputError(`${name} (from ${origin}) is reserved, and this version cannot enforce it. Unset it.`)
        }
        if (UNSUPPORTED.test(name) || UNSUPPORTED_SAFEGUARD.test(name)) {
          return [`${name} (from ${origin}) is reserved and has no effect in this version.`]
        }
        // People keep the settings of agents that are not in this run.
        if (agentSuffixes.some((suffix) => name.endsWith(suffix))) return []
        return [`${name} (from ${origin}) is not a setting. The nearest is ${closest(name.toUpperCase(), known)}.`]
      }),
  )
}
