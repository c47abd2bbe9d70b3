import { readFileSync } from 'node:fs'
import path from 'node:path'
import { parse } from 'dotenv'
import { z } from 'zod'
import { hasCode, InputError, messageOf } from '../errors.js'
import { toggle } from './fields.js'
import { priceVariableName, type QaBenchOptions, variableName } from './schema.js'

/** How `qa-bench` hands its flags to the Vitest process that it starts. */
export const FLAGS_VARIABLE = 'QA_BENCH_FLAGS'

/** And its own command line, to print for a resume. */
export const COMMAND_VARIABLE = 'QA_BENCH_COMMAND'

/** The agent in whose name `--model` and its like are passed, since only the Vitest config knows the real ones. */
export const EVERY_AGENT = 'flagged-agent'

export type Variables = Record<string, string | undefined>

/** A place that settings come from, keyed by variable name. */
export interface Source {
  origin: 'a flag' | 'the shell' | '.env' | 'the qaBench() options'
  values: Record<string, unknown>
}

export interface Sources {
  /** The first one that has a value wins. */
  ranked: Source[]
  /** The shell's and the file's variables, with the same precedence. */
  variables: Record<string, string>
}

export function readSources(root: string, options: QaBenchOptions, shellVariables: Variables): Sources {
  const flags: Source = { origin: 'a flag', values: readFlags(shellVariables[FLAGS_VARIABLE]) }
  const shell: Source = { origin: 'the shell', values: withoutBlanks(shellVariables) }
  const file: Source = { origin: '.env', values: withoutBlanks(readEnvFile(path.join(root, '.env'))) }
  const given: Source = { origin: 'the qaBench() options', values: withoutBlanks(optionsAsVariables(options)) }

  const override = findValue([flags, shell, file, given], variableName('envFileOverride'))
  const [first, second] = toggle().safeParse(override?.value).data ? [file, shell] : [shell, file]
  return {
    ranked: [flags, first, second, given],
    variables: { ...second.values, ...first.values } as Record<string, string>,
  }
}

export function findValue(sources: Source[], name: string): { value: unknown; origin: string } | undefined {
  const source = sources.find(({ values }) => name in values)
  return source && { value: source.values[name], origin: source.origin }
}

function readFlags(json: string | undefined): Record<string, string> {
  return json ? z.record(z.string(), z.string()).parse(JSON.parse(json)) : {}
}

function readEnvFile(file: string): Variables {
  let content: string
  try {
    content = readFileSync(file, 'utf8')
  } catch (error) {
    // A folder named .env is a Python virtual environment, not a settings file.
    if (hasCode(error, 'ENOENT', 'EISDIR')) return {}
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`)
  }
  if (content.includes('\0')) throw new InputError(`${file} is not UTF-8. Save it in that encoding.`)
  const variables = parse(content)
  // The parser passes over a line that it cannot read, and that line may be a spend cap.
  const lost = content
    .match(/(?<=^[ \t]*(?:(?:export|set)[ \t]+)?)BENCHMARK_\w+/gm)
    ?.find((name) => !(name in variables))
  if (lost) throw new InputError(`The line of ${lost} in ${file} cannot be read. Write it as ${lost}=value.`)
  return variables
}

function optionsAsVariables({
  agentSettings = {},
  adapters: _,
  contextProvider: __,
  ...options
}: QaBenchOptions): Record<string, unknown> {
  const named = (values: object, nameOf: (option: string) => string): [string, unknown][] =>
    Object.entries(values).map(([option, value]) => [nameOf(option), value])
  return Object.fromEntries([
    ...named(options, variableName),
    ...Object.entries(agentSettings).flatMap(([agent, { pricing = {}, ...values }]) => [
      ...named(values, (option) => variableName(option, agent)),
      ...named(pricing, (option) => priceVariableName(option, agent)),
    ]),
  ])
}

function withoutBlanks(values: Record<string, unknown>): Record<string, unknown> {
  const isBlank = (value: unknown): boolean => value === undefined || (typeof value === 'string' && !value.trim())
  return Object.fromEntries(Object.entries(values).filter(([, value]) => !isBlank(value)))
}
