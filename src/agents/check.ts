import { canBePriced } from '../accounting/token-usage.js'
import type { Fixture } from '../catalog/fixture.js'
import type { Config } from '../config/load.js'
import { priceVariableName, variableName } from '../config/schema.js'
import { InputError } from '../errors.js'
import type { Host } from '../sandbox/host.js'
import { searchPathOf } from '../sandbox/inspect-host.js'
import { probe } from '../sandbox/probe.js'
import type { CommandAgent } from './agent.js'
import { locateAgent } from './locate.js'
import { profileOf } from './profile.js'
import { BUILT_IN_ADAPTERS } from './registry.js'
import { serviceOf } from './service.js'

const CANNOT_EXECUTE = [126, 127]

/** Checks all that can be known without spending anything, and gives the agent ready to launch. */
export async function checkAgent(
  draft: CommandAgent,
  host: Host,
  config: Config,
  fixtures: Fixture[],
): Promise<CommandAgent> {
  const { adapter, setup, pricing } = profileOf(draft, config)
  const reject = (problem: string): never => {
    throw new InputError(`The agent "${draft.name}" cannot start: ${problem}`)
  }
  const hasProgram = !draft.isHosted || adapter?.binary !== undefined
  const agent = hasProgram ? locateAgent(draft, adapter, host, searchPathOf(config), fixtures) : draft
  const ownAdapter = agent.template === undefined ? adapter : undefined

  const problem = ownAdapter?.findProblem?.(setup)
  if (problem) reject(problem)
  const sources = ownAdapter?.credentials?.(setup) ?? []
  if (sources.length > 0 && agent.billing === undefined) {
    const variables = sources.flatMap((source) => (source.kind === 'variable' ? source.name : []))
    reject(`it has no credential. ${ownAdapter?.loginHint ?? `Set ${variables.join(' or ')}.`}`)
  }
  // A command in place of a hosted agent shares nothing with it but its name.
  const reportsCost = adapter?.reportsCost && (agent.isHosted || !serviceOf(adapter))
  if (config.settings.maxCostUsd !== undefined && !reportsCost && !canBePriced(pricing)) {
    const [input, output] = ['input', 'output'].map((bucket) => priceVariableName(bucket, agent.family))
    const advice = agent.isHosted ? '' : ` Set ${input} and ${output}, or use BENCHMARK_MAX_TOKENS.`
    reject(`BENCHMARK_MAX_COST_USD is set, but its cost cannot be known.${advice}`)
  }
  if (!ownAdapter || !hasProgram) return agent

  const started = await probe(
    host,
    [agent.binary ?? '', ...(ownAdapter.versionArguments ?? ['--version'])],
    agent.readable,
  )
  if (CANNOT_EXECUTE.includes(started.exitCode ?? 0)) {
    reject(
      `${agent.binary} does not run in the sandbox (${started.problem}). Name what it needs in BENCHMARK_SANDBOX_READ.`,
    )
  }
  // A broken install would otherwise score 0 in every trial. A user's own agent need not know the flag.
  if (started.exitCode && BUILT_IN_ADAPTERS.includes(ownAdapter)) {
    reject(`${agent.binary} fails when asked for its version (${started.problem}). Install it again.`)
  }
  const found = /^[^{\n]{0,80}?(\d+\.\d+[\w.+-]*)/m.exec(started.stdout)?.[1]
  const known = serviceOf(ownAdapter)?.clientVersion
  if (known && found !== (agent.version ?? known)) {
    reject(
      `${agent.binary} has version ${found ?? 'unknown'}, and ${agent.version ?? known} is needed. Give that one's path in ${variableName('binary', agent.family)}, or accept another by naming it in ${variableName('version', agent.family)}.`,
    )
  }
  return { ...agent, version: agent.version ?? found }
}
