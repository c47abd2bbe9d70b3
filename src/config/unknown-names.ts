import { closest } from 'fastest-levenshtein'
import {
  agentSettingsSchema,
  priceVariableName,
  pricingSchema,
  settingsSchema,
  VARIABLE_PREFIX,
  variableName,
} from './schema.js'
import type { Source } from './sources.js'

const PRICE = /^BENCHMARK_TOKEN_(PRICE_.+_(INPUT|CACHE_CREATION|OUTPUT|TOTAL)_PER_1M|USAGE_FALLBACK_.+_TOKENS)$/

/** One warning for each `BENCHMARK_` name that has no effect. */
export function warnOfUnknownNames(sources: Source[], agents: string[]): string[] {
  const agentOptions = Object.keys(agentSettingsSchema.shape)
  const known = [
    ...Object.keys(settingsSchema.shape).map((option) => variableName(option)),
    ...agents.flatMap((agent) => agentOptions.map((option) => variableName(option, agent))),
    ...agents.flatMap((agent) => Object.keys(pricingSchema.shape).map((option) => priceVariableName(option, agent))),
  ]
  const agentSuffixes = agentOptions.map((option) => variableName(option).replace('BENCHMARK', ''))

  return sources.flatMap(({ origin, values }) =>
    Object.keys(values)
      .filter((name) => name.toUpperCase().startsWith(VARIABLE_PREFIX) && !known.includes(name))
      .flatMap((name) => {
        // People keep the settings of agents that are not in this run.
        if (PRICE.test(name) || agentSuffixes.some((suffix) => name.endsWith(suffix))) return []
        return [`${name} (from ${origin}) is not a setting. The nearest is ${closest(name.toUpperCase(), known)}.`]
      }),
  )
}
