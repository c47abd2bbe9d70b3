import type { Config } from '../config/load.js'
import { variableName } from '../config/schema.js'
import { InputError } from '../errors.js'
import { didYouMean } from '../text.js'
import type { Agent, CommandAgent } from './agent.js'
import { CALIBRATION_FAMILIES } from './calibration.js'
import { misspeltPlaceholders } from './command-template.js'
import { findCredential } from './credentials.js'
import { adaptersOf, profileOf } from './profile.js'

/** What any agent needs to reach its provider from behind a company's proxy. */
const NETWORK_VARIABLE = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE)$/i

export function isCalibrationAgent(name: string): boolean {
  return CALIBRATION_FAMILIES.some((family) => family === splitName(name).family)
}

/** Turns names into agents. Whether they are installed is for `checkAgent` to find out. */
export function resolveAgents(names: string[], config: Config, warn: (message: string) => void): Agent[] {
  const agents = names.map((name) => resolveAgent(name, config, warn))
  return [...new Map(agents.map((agent) => [agent.name, agent])).values()]
}

function resolveAgent(written: string, config: Config, warn: (message: string) => void): Agent {
  const { family, variant } = splitName(written)
  const name = variant === undefined ? family : `${family}:${variant}`
  if (family === 'judge') throw new InputError('BENCHMARK_AGENTS names "judge", which is reserved. Pick another name.')
  const plays = CALIBRATION_FAMILIES.find((known) => known === family)
  if (plays) return { kind: 'calibration', name, plays, only: variant }

  const { cmd, env, apiKey, ...settings } = config.settingsOfAgent(family, variant)
  const commandSetting = variableName('cmd', family)
  const profile = profileOf({ family, ...settings }, config)
  const { adapter } = profile
  if (cmd === undefined && !adapter) {
    const known = [...CALIBRATION_FAMILIES, ...adaptersOf(config).map((each) => each.family)]
    throw new InputError(
      `The agent "${name}" has no command. Set ${commandSetting} to the shell command that runs it.${didYouMean(family, known)}`,
    )
  }
  for (const { written, meant } of misspeltPlaceholders(cmd ?? '')) {
    warn(`${commandSetting} has {${written}}, which is not a placeholder. Did you mean {${meant}}?`)
  }
  for (const missing of env.filter((variable) => !(variable in config.variables))) {
    warn(`${variableName('env', family)} names ${missing}, which is not set.`)
  }
  const passed = Object.entries(config.variables).filter(([key]) => env.includes(key) || NETWORK_VARIABLE.test(key))
  const { judgeProvider, judgeBaseUrl } = config.settings
  const isElsewhere = judgeProvider !== undefined && settings.baseUrl !== undefined && settings.baseUrl !== judgeBaseUrl
  const ownKey = apiKey === undefined ? undefined : { value: apiKey, setting: variableName('apiKey', family) }
  const credential = findCredential(profile, { ownKey, mayShare: cmd === undefined && !isElsewhere })
  if (ownKey && !credential && !env.includes(ownKey.setting))
    warn(`${ownKey.setting} is for built-in agents. To pass it on, name it in ${variableName('env', family)}.`)
  const named = env.filter((variable) => variable in config.variables)
  const agent: CommandAgent = {
    kind: 'command',
    name,
    family,
    layer: 'real',
    template: cmd,
    ...settings,
    binary: settings.binary ?? adapter?.binary,
    holdsIterations: cmd === undefined ? (adapter?.holdsIterations ?? false) : cmd.includes('{max_iterations}'),
    credential: credential?.source,
    billing: credential?.description ?? (named.length > 0 ? `whatever it finds in ${named.join(', ')}` : undefined),
    variables: { ...credential?.variables, ...Object.fromEntries(passed) },
    readable: [],
    linkedCommands: {},
  }
  for (const [placeholder, option] of REQUIRED_VALUES) {
    if (cmd?.includes(`{${placeholder}}`) && agent[option] === undefined) {
      throw new InputError(`${commandSetting} uses {${placeholder}}, but ${variableName(option, family)} is not set.`)
    }
  }
  return agent
}

const REQUIRED_VALUES = [
  ['binary', 'binary'],
  ['base_url', 'baseUrl'],
] as const

function splitName(name: string): { family: string; variant?: string } {
  const [family = '', ...rest] = name.split(':')
  return { family: family.toLowerCase(), variant: rest.length > 0 ? rest.join(':') : undefined }
}
