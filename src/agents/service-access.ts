import { accessWithoutKeys, type Hosting } from '../vendors/hosting.js'
import type { Lessor } from '../vendors/leases.js'
import type { CommandAgent } from './agent.js'
import { BUILT_IN_ADAPTERS } from './registry.js'
import { type AgentService, serviceOf } from './service.js'

/** The service of a hosted agent, and the way to it. Undefined for an agent that is launched here. */
export function lessorOf(agent: CommandAgent, hosting: Hosting): (Lessor & { vendor: AgentService }) | undefined {
  const vendor = agent.isHosted && serviceOf(BUILT_IN_ADAPTERS.find(({ family }) => family === agent.family))
  if (!vendor) return undefined
  const { variables, baseUrl, binary, name } = agent
  return { vendor, agent: name, access: { ...accessWithoutKeys(hosting), variables, baseUrl, binary } }
}
