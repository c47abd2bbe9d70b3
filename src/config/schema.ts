import { availableParallelism } from 'node:os'
import { z } from 'zod'
import type { Adapter } from '../agents/adapter.js'
import { APP_HOST_NAMES } from '../apps/hosts/registry.js'
import { CONTEXT_MODES } from '../context/modes.js'
import type { ContextProvider } from '../context/provider.js'
import { MEASURE_NAMES } from '../scoring/measures.js'
import {
  dollars,
  duration,
  type Field,
  fraction,
  limit,
  listOf,
  nameIn,
  oneOf,
  seconds,
  text,
  toggle,
  url,
  wholeNumber,
} from './fields.js'

const PROMPT_PROFILES = ['qa', 'minimal', 'raw'] as const
export const BROWSER_TOOLS = ['playwright-mcp', 'agent-browser'] as const
/** A hunt without a stated limit is stopped after this long. */
export const LONGEST_HUNT_HOURS = 2
export const FREE_AGENTS: readonly string[] = ['reference', 'noop']

const AGENT_NAME = new RegExp(`^[a-z][\\w.-]*(:[^\\s@]\\S*|@(${CONTEXT_MODES.join('|')}))?$`, 'i')

const agents = (): Field<string[]> =>
  listOf(text('an agent', AGENT_NAME), 'agents such as my-bot, my-bot:some-model or my-bot@agents-md')
const evalIds = (): Field<string[]> => listOf(text('an id'), 'eval ids, suite:<name> or all')
const tokens = (): Field<number> => wholeNumber(1, 1e12)
const characters = (): Field<number> => wholeNumber(100, 10_000_000)
const iterations = (): Field<number> => wholeNumber(1, 100_000)

/** Every setting. The key is the option's name, and `BENCHMARK_` + its upper snake case is the variable's. */
export const settingsSchema = z.object({
  agents: agents().default([...FREE_AGENTS]),
  watchAgents: agents().default([...FREE_AGENTS, 'wrong']),
  evalIds: evalIds().default(['all']),
  evalOffset: wholeNumber(0, 1_000_000).default(0),
  evalLimit: limit().default('all'),
  extraEvalIds: evalIds().default([]),
  repetitions: wholeNumber(1, 10_000).optional(),
  seeds: listOf(wholeNumber(0, Number.MAX_SAFE_INTEGER), 'whole numbers').optional(),
  parallelism: wholeNumber(1, 1024).default(3),
  gradeParallelism: wholeNumber(1, 1024).default(Math.min(availableParallelism(), 8)),
  timeoutSeconds: seconds().default(600),
  timeLimit: duration(LONGEST_HUNT_HOURS).optional(),
  huntSeed: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional(),
  browser: oneOf(['local', ...BROWSER_TOOLS]).default('local'),
  appHost: oneOf(['local', ...APP_HOST_NAMES]).default('local'),
  browserHost: oneOf(['local', 'browserbase']).default('local'),
  browserPricePerHour: dollars().optional(),
  gradeTimeoutSeconds: seconds().default(120),
  gradeCache: toggle().default(true),
  maxIterationsPolicy: oneOf(['difficulty', 'static']).default('difficulty'),
  maxIterations: iterations().default(75),
  maxIterationsLow: iterations().default(75),
  maxIterationsMedium: iterations().default(95),
  maxIterationsHigh: iterations().default(120),
  maxIterationsUltra: iterations().default(150),
  maxIterationsMax: iterations().default(180),
  promptProfile: oneOf(PROMPT_PROFILES).default('qa'),
  contextModes: listOf(nameIn([...CONTEXT_MODES, 'all']), `all, or any of ${CONTEXT_MODES.join(', ')}`).default([
    'no-context',
  ]),
  maxLoops: wholeNumber(1, 20).default(3),
  visibleTestSeconds: seconds().default(300),
  realOnly: toggle().default(false),
  providerRetries: wholeNumber(0, 20).default(2),
  retryDelaySeconds: seconds().default(5),
  maxCostUsd: dollars().optional(),
  maxTokens: tokens().optional(),
  tokenUsageFallbackTokens: tokens().optional(),
  preventCheating: toggle().default(true),
  judgeProvider: oneOf(['openai', 'google']).optional(),
  judgeModel: text('a model name').optional(),
  judgeBaseUrl: url().optional(),
  judgeBatchSize: wholeNumber(1, 100).default(1),
  judgeParallelism: wholeNumber(1, 64).default(4),
  batchCaseChars: characters().default(40_000),
  batchTotalCaseChars: characters().default(180_000),
  overallQaWeight: fraction().default(0.7),
  tokenBaselineQaThreshold: fraction().default(0.8),
  baseline: text('the path of a file from "qa-bench baseline"').optional(),
  regressionThreshold: fraction().default(0.05),
  regressionMeasures: listOf(nameIn(MEASURE_NAMES), `any of ${MEASURE_NAMES.join(', ')}`).default([]),
  failOnRegression: toggle().default(false),
  minScore: fraction().optional(),
  deepevalExport: toggle().default(false),
  supatestEvalDashboardUpload: toggle().default(false),
  supatestEvalDashboardApiKey: text('a key').optional(),
  supatestEvalDashboardUrl: url().optional(),
  supatestEvalDashboardRunName: text('a name').default('Benchmark {run_id}'),
  supatestEvalDashboardStrict: toggle().default(false),
  supatestProjectId: text('a project id').optional(),
  supatestMachineMode: toggle().default(true),
  supatestEvalTelemetry: toggle().default(true),
  sandbox: oneOf(['auto', 'bwrap', 'none']).default('auto'),
  sandboxRead: listOf(text('a path'), 'paths', /[,;:\n]/).default([]),
  hideHostTools: listOf(text('a command', /^[^/]+$/), 'command names').default(['rtk']),
  browserPath: text('the path of a Chromium or Chrome executable').optional(),
  runId: text('a folder name made of letters, digits and . _ + : -', /^\w[\w.+:-]{0,199}$/).optional(),
  resultsDir: text('a folder').default('results'),
  durationsFrom: text('a run id, run folder or run.json').optional(),
  scoreExisting: toggle().default(false),
  disablePreflight: toggle().default(false),
  dryRun: toggle().default(false),
  envFileOverride: toggle().default(false),
})

/** What can be set for one agent, as `BENCHMARK_<AGENT>_<NAME>`. */
export const agentSettingsSchema = z.object({
  cmd: text('a shell command').optional(),
  model: text('a model name').optional(),
  effort: text('a reasoning effort').optional(),
  maxSubagents: wholeNumber(1, 1000).optional(),
  binary: text('an executable').optional(),
  version: text('a version to record').optional(),
  baseUrl: url().optional(),
  apiKey: text('a key').optional(),
  instructionsFile: text('a file name such as AGENTS.md', /^(?!\.\.?$)[\w.-]+$/).optional(),
  env: listOf(text('a name', /^[A-Za-z_]\w*$/), 'names of variables (not NAME=value)').default([]),
})

/** Prices in dollars per million tokens, and a figure to use for an agent that hides its usage. */
export const pricingSchema = z.object({
  input: dollars().optional(),
  cachedInput: dollars().optional(),
  cacheCreation: dollars().optional(),
  output: dollars().optional(),
  total: dollars().optional(),
  fallbackTokens: tokens().optional(),
})

export type Pricing = z.output<typeof pricingSchema>
export type Settings = z.output<typeof settingsSchema>
export type AgentSettings = z.output<typeof agentSettingsSchema>
export type BrowserTool = (typeof BROWSER_TOOLS)[number]
export type PromptProfile = Settings['promptProfile']

export type QaBenchOptions = z.input<typeof settingsSchema> & {
  /** Settings of single agents, keyed by family (`my-bot`) or by full name (`my-bot:some-model`). */
  agentSettings?: Record<string, z.input<typeof agentSettingsSchema> & { pricing?: z.input<typeof pricingSchema> }>
  /** Agents of your own, each with a way to launch it and to read its output. */
  adapters?: Adapter[]
  /** Picks the files of context packs, in place of the default. */
  contextProvider?: ContextProvider
}

export const VARIABLE_PREFIX = 'BENCHMARK_'

export function variableName(option: string, agent?: string): string {
  const agentPart = agent === undefined ? '' : `${agent.replace(/[^a-z0-9]+/gi, '_')}_`
  return `${VARIABLE_PREFIX}${agentPart}${option.replace(/[A-Z]/g, '_$&')}`.toUpperCase()
}

export function priceVariableName(option: string, agent: string): string {
  if (option === 'fallbackTokens') return variableName('tokens', `token-usage-fallback-${agent}`)
  return `${variableName(option, `token-price-${agent}`)}_PER_1M`
}
