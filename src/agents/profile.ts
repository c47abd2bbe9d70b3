import { homedir } from 'node:os'
import type { Config } from '../config/load.js'
import type { Pricing } from '../config/schema.js'
import type { AgentSetup } from './adapter.js'
import type { CommandAgent } from './agent.js'
import { BUILT_IN_ADAPTERS } from './registry.js'
import type { AnyAdapter } from './service.js'

/** The part of an agent that stays in the main process: code from the config, and the user's own environment. */
export interface Profile {
  adapter?: AnyAdapter
  setup: AgentSetup
  pricing: Pricing
}

/** The user's adapters come first, so one can replace a built-in. */
export function adaptersOf(config: Config): AnyAdapter[] {
  return [...config.adapters, ...BUILT_IN_ADAPTERS]
}

export function profileOf(
  agent: Pick<CommandAgent, 'family' | 'model' | 'effort' | 'baseUrl'>,
  config: Config,
): Profile {
  const { family, model, effort, baseUrl } = agent
  const { preventCheating, supatestProjectId, supatestMachineMode, supatestEvalTelemetry } = config.settings
  return {
    adapter: adaptersOf(config).find((adapter) => adapter.family.toLowerCase() === family),
    pricing: config.pricingOf(family, model),
    setup: {
      model,
      effort,
      baseUrl,
      allowWeb: !preventCheating,
      supatest: { projectId: supatestProjectId, machineMode: supatestMachineMode, telemetry: supatestEvalTelemetry },
      userHome: homedir(),
      userVariables: config.variables,
    },
  }
}
