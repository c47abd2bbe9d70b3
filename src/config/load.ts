import { homedir } from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import type { Adapter } from '../agents/adapter.js'
import { splitMode } from '../context/modes.js'
import type { ContextProvider } from '../context/provider.js'
import { InputError } from '../errors.js'
import { expandHome, isInside } from '../paths.js'
import { oneLine } from '../text.js'
import { ERRAND_VARIABLE, type Errand, readErrand } from './errand.js'
import {
  type AgentSettings,
  agentSettingsSchema,
  type Pricing,
  priceVariableName,
  pricingSchema,
  type QaBenchOptions,
  type Settings,
  settingsSchema,
  variableName,
} from './schema.js'
import { EVERY_AGENT, findValue, readSources, type Source, type Variables } from './sources.js'
import { warnOfUnknownNames } from './unknown-names.js'

export interface Config {
  settings: Settings
  /** Absolute. */
  resultsDir: string
  /** One per repetition. */
  seeds: number[]
  /** The shell's variables and those of `.env`. */
  variables: Record<string, string>
  /** The same, with the values that lost to another source: they are no less secret. */
  everyValue: [name: string, value: string][]
  warnings: string[]
  errand?: Errand
  /** The user's own. */
  adapters: Adapter[]
  contextProvider?: ContextProvider
  /** `variant` is the family with a browser tool, such as `codex-playwright-mcp`. */
  settingsOfAgent(family: string, model: string | undefined, variant?: string): AgentSettings
  pricingOf(family: string, model: string | undefined): Pricing
}

export function loadConfig(root: string, options: QaBenchOptions, shell: Variables = process.env): Config {
  const { ranked, variables } = readSources(root, options, shell)
  const settings = parseFrom(ranked, settingsSchema, (option) => [
    variableName(option),
    ...(option === 'judgeProvider' ? ['DEEPEVAL_JUDGE_PROVIDER'] : []),
  ])
  const agents = [...settings.agents, ...settings.watchAgents]
    .map((name) => splitMode(name).agent)
    .flatMap((name) => [name, name.replace(/:.*/, '')])

  return {
    settings,
    resultsDir: resultsDirOf(root, settings),
    seeds: seedsOf(settings),
    variables,
    everyValue: ranked.flatMap(({ values }) =>
      Object.entries(values).map(([name, value]): [string, string] => [name, String(value)]),
    ),
    warnings: warnOfUnknownNames(ranked, agents),
    errand: readErrand(shell[ERRAND_VARIABLE]),
    adapters: checkedAdapters(options.adapters ?? []),
    contextProvider: checkedProvider(options.contextProvider),
    settingsOfAgent(family, model, variant = family) {
      const owners = [EVERY_AGENT, ...ownersOf(variant, model), ...ownersOf(family, model)]
      const own = parseFrom(ranked, agentSettingsSchema, (option) => owners.map((owner) => variableName(option, owner)))
      return { ...own, model: model ?? own.model }
    },
    pricingOf(family, model) {
      const own = parseFrom(ranked, pricingSchema, (option) =>
        ownersOf(family, model).map((owner) => priceVariableName(option, owner)),
      )
      return { fallbackTokens: settings.tokenUsageFallbackTokens, ...own }
    },
  }
}

/** A model variant's settings beat its family's. */
function ownersOf(family: string, model: string | undefined): string[] {
  return model === undefined ? [family] : [`${family}:${model}`, family]
}

function checkedAdapters(adapters: Adapter[]): Adapter[] {
  const essentials = z.object({
    family: z.string().regex(/^[a-z][\w.-]*$/i),
    binary: z.string().min(1),
    launch: z.function(),
  })
  const wrong = adapters.findIndex((adapter) => !essentials.safeParse(adapter).success)
  if (wrong === -1) return adapters
  throw new InputError(
    `adapters[${wrong}] of qaBench() needs a "family" such as my-bot, a "binary" and a "launch" function.`,
  )
}

function checkedProvider(provider: ContextProvider | undefined): ContextProvider | undefined {
  if (
    z
      .object({ name: z.string().min(1), provide: z.function() })
      .optional()
      .safeParse(provider).success
  )
    return provider
  throw new InputError('contextProvider of qaBench() needs a "name" and a "provide" function.')
}

function parseFrom<Schema extends z.ZodObject>(
  sources: Source[],
  schema: Schema,
  namesOf: (option: string) => string[],
): z.output<Schema> {
  const given = Object.keys(schema.shape).flatMap((option) => {
    const name = namesOf(option).find((candidate) => findValue(sources, candidate))
    return name === undefined ? [] : [{ option, name, ...findValue(sources, name) }]
  })
  const parsed = schema.safeParse(Object.fromEntries(given.map(({ option, value }) => [option, value])))
  if (parsed.success) return parsed.data

  const problems = given
    .filter(({ option }) => parsed.error.issues.some((issue) => issue.path[0] === option))
    .map(({ option, name, value, origin }) => {
      const setting = origin === 'the qaBench() options' ? `${option} (${name})` : name
      // NAME=value in place of NAME is an easy slip, and the value is usually a key.
      const got = oneLine(JSON.stringify(value), 120).replace(/=[^,"]+/g, '=…')
      return `${setting} is ${got} (from ${origin}), but it takes ${whatItTakes(schema.shape[option])}.`
    })
  throw new InputError(problems.join('\n'))
}

function whatItTakes(field: z.ZodType): string | undefined {
  const isWrapped = field instanceof z.ZodDefault || field instanceof z.ZodOptional
  return (isWrapped ? (field.unwrap() as z.ZodType) : field).description
}

function resultsDirOf(root: string, { resultsDir }: Settings): string {
  const dir = path.resolve(root, expandHome(resultsDir, homedir()))
  if (!isInside(root, dir)) return dir
  throw new InputError(
    `BENCHMARK_RESULTS_DIR is "${resultsDir}", but it takes a folder that does not hold the project.`,
  )
}

function seedsOf({ seeds, repetitions = seeds?.length || 1 }: Settings): number[] {
  if (!seeds?.length) return Array.from({ length: repetitions }, (_, index) => index + 1)
  if (seeds.length >= repetitions) return seeds.slice(0, repetitions)
  throw new InputError(
    `BENCHMARK_SEEDS is "${seeds.join(',')}", but it takes one seed for each of the ${repetitions} BENCHMARK_REPETITIONS.`,
  )
}
