import type { Config } from '../config/load.js'
import { BROWSER_TOOLS, type BrowserTool, variableName } from '../config/schema.js'
import { CONTEXT_MODES, nameInMode, splitMode } from '../context/modes.js'
import { InputError } from '../errors.js'
import { didYouMean } from '../text.js'
import type { Agent, CommandAgent } from './agent.js'
import { CALIBRATION_FAMILIES } from './calibration.js'
import { misspeltPlaceholders } from './command-template.js'
import { findCredential } from './credentials.js'
import { adaptersOf, profileOf } from './profile.js'
import { type AnyAdapter, serviceOf } from './service.js'

/** What any agent needs to reach its provider from behind a company's proxy. */
const NETWORK_VARIABLE = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE)$/i

export function isCalibrationAgent(name: string): boolean {
  return CALIBRATION_FAMILIES.some((family) => family === splitName(splitMode(name).agent).family)
}

/** Turns names into agents, one for each context mode. Whether they are installed is for `checkAgent` to find out. */
export function resolveAgents(names: string[], config: Config, warn: (message: string) => void): Agent[] {
  const { contextModes } = config.settings
  const chosen = CONTEXT_MODES.filter((mode) => contextModes.includes(mode) || contextModes.includes('all'))
  const agents = names.flatMap((name) => {
    const { agent: bare, written, mode: usual } = splitMode(name)
    const agent = resolveAgent(bare, config, warn)
    const modes = written || chosen.length === 0 ? [usual] : chosen
    return modes.map((mode) => ({ ...agent, name: nameInMode(agent.name, mode) }))
  })
  return [...new Map(agents.map((agent) => [agent.name, agent])).values()]
}

function resolveAgent(written: string, config: Config, warn: (message: string) => void): Agent {
  const { family: given, variant } = splitName(written)
  const { family, browser } = withBrowser(given, variant, config)
  const stem = browser ? `${family}-${browser}` : family
  const name = variant === undefined ? stem : `${stem}:${variant}`
  if (family === 'judge') throw new InputError('BENCHMARK_AGENTS names "judge", which is reserved. Pick another name.')
  const plays = CALIBRATION_FAMILIES.find((known) => known === family)
  if (plays) return { kind: 'calibration', name, plays, only: variant }

  const { cmd, env, apiKey, ...settings } = config.settingsOfAgent(family, variant, stem)
  const commandSetting = variableName('cmd', family)
  const profile = profileOf({ family, ...settings }, config)
  const { adapter } = profile
  if (cmd === undefined && !adapter) {
    const known = [...CALIBRATION_FAMILIES, ...adaptersOf(config).map((each) => each.family)]
    throw new InputError(
      `The agent "${name}" has no command. Set ${commandSetting} to the shell command that runs it.${didYouMean(family, known)}`,
    )
  }
  const service = cmd === undefined ? serviceOf(adapter) : undefined
  if (browser && service) throw new InputError(`The agent "${name}" cannot start: ${family} has a browser of its own.`)
  if (settings.maxSubagents !== undefined && !service?.capsSubagents)
    throw new InputError(`${variableName('maxSubagents', family)} is set, but ${family} cannot be held to it.`)
  if (browser === 'playwright-mcp' && cmd === undefined && !adapter?.takesMcpServers) {
    throw new InputError(
      `The agent "${name}" cannot start: ${family} takes no MCP server. Try ${family}-agent-browser.`,
    )
  }
  for (const { written, meant } of misspeltPlaceholders(cmd ?? '')) {
    warn(`${commandSetting} has {${written}}, which is not a placeholder. Did you mean {${meant}}?`)
  }
  for (const missing of env.filter((variable) => !(variable in config.variables))) {
    warn(`${variableName('env', family)} names ${missing}, which is not set.`)
  }
  const wanted = [...env, ...(service?.variables ?? [])]
  const passed = Object.entries(config.variables).filter(([key]) => wanted.includes(key) || NETWORK_VARIABLE.test(key))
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
    isHosted: service && true,
    browser,
    ...settings,
    binary: settings.binary ?? adapter?.binary,
    instructionsFile: settings.instructionsFile ?? adapter?.instructionsFile,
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

/** `codex-playwright-mcp` is `codex` with that tool. The setting gives one to each agent that names none. */
function withBrowser(
  given: string,
  model: string | undefined,
  config: Config,
): { family: string; browser?: BrowserTool } {
  const adapterOf = (family: string): AnyAdapter | undefined => profileOf({ family }, config).adapter
  for (const browser of BROWSER_TOOLS.filter((tool) => given.endsWith(`-${tool}`))) {
    const family = given.slice(0, -browser.length - 1)
    if (adapterOf(family) || config.settingsOfAgent(family, model).cmd) return { family, browser }
  }
  const { browser } = config.settings
  const needsNone = browser === 'local' || isCalibrationAgent(given) || adapterOf(given)?.hasOwnBrowser
  return { family: given, browser: needsNone ? undefined : browser }
}

const REQUIRED_VALUES = [
  ['binary', 'binary'],
  ['base_url', 'baseUrl'],
] as const

function splitName(name: string): { family: string; variant?: string } {
  const [family = '', ...rest] = name.split(':')
  return { family: family.toLowerCase(), variant: rest.length > 0 ? rest.join(':') : undefined }
}
