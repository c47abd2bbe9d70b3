import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { loadConfig } from '../../src/config/load.js'
import {
  agentSettingsSchema,
  priceVariableName,
  pricingSchema,
  settingsSchema,
  variableName,
} from '../../src/config/schema.js'
import { findSecrets } from '../../src/config/secrets.js'
import { checkout, temporaryFolder } from '../support/project.js'

const load = ({ shell = {}, envFile = undefined, options = {} }) =>
  loadConfig(temporaryFolder(envFile === undefined ? {} : { '.env': envFile }), options, shell)

describe('precedence', () => {
  const all = { shell: { BENCHMARK_PARALLELISM: '1' }, envFile: 'BENCHMARK_PARALLELISM=2', options: { parallelism: 4 } }

  test.each([
    ['the shell beats .env', all, 1],
    ['.env beats options', { ...all, shell: {} }, 2],
    ['a blank value is unset', { ...all, shell: { BENCHMARK_PARALLELISM: ' ' }, envFile: 'BENCHMARK_PARALLELISM=' }, 4],
    ['.env can ask to beat the shell', { ...all, envFile: `${all.envFile}\nBENCHMARK_ENV_FILE_OVERRIDE=1` }, 2],
    ['there is a default', {}, 3],
  ])('%s', (_what, sources, parallelism) => {
    expect(load(sources).settings.parallelism).toBe(parallelism)
  })

  test('a model variant’s settings beat its family’s, and its own model beats both', () => {
    const config = load({
      shell: {
        BENCHMARK_MY_BOT_CMD: 'family',
        BENCHMARK_MY_BOT_MODEL: 'usual',
        BENCHMARK_MY_BOT_BIG_1_5_CMD: 'variant',
      },
      options: { agentSettings: { 'my-bot': { effort: 'high' } } },
    })
    expect(config.settingsOfAgent('my-bot', undefined)).toMatchObject({ cmd: 'family', model: 'usual', effort: 'high' })
    expect(config.settingsOfAgent('my-bot', 'big-1.5')).toMatchObject({
      cmd: 'variant',
      model: 'big-1.5',
      effort: 'high',
    })
  })
})

test('a model variant’s prices beat its family’s, and an agent’s fallback beats the general one', () => {
  const config = load({
    shell: {
      BENCHMARK_TOKEN_PRICE_CODEX_INPUT_PER_1M: '1',
      BENCHMARK_TOKEN_PRICE_CODEX_GPT_5_5_INPUT_PER_1M: '$2.50',
      BENCHMARK_TOKEN_USAGE_FALLBACK_TOKENS: '10',
      BENCHMARK_TOKEN_USAGE_FALLBACK_CURSOR_TOKENS: '20',
    },
    options: { agentSettings: { codex: { pricing: { cachedInput: 0.1 } } } },
  })
  expect(config.pricingOf('codex', 'gpt-5.5')).toEqual({ input: 2.5, cachedInput: 0.1, fallbackTokens: 10 })
  expect(config.pricingOf('cursor', undefined)).toEqual({ fallbackTokens: 20 })
  expect(config.warnings).toEqual([])
})

test('a .env as people type it gives the same settings as a clean one', () => {
  const clean = load({
    envFile: 'BENCHMARK_AGENTS=a,b\nBENCHMARK_SANDBOX=none\nBENCHMARK_DRY_RUN=1\nBENCHMARK_EVAL_LIMIT=all\n',
  })
  const typed =
    '\uFEFFexport BENCHMARK_AGENTS = "a, b,"\r\n\r\nBENCHMARK_SANDBOX=None # for now\r\nBENCHMARK_DRY_RUN=Yes\r\nBENCHMARK_EVAL_LIMIT=ALL'
  expect(load({ envFile: typed }).settings).toEqual(clean.settings)
})

test.each([
  [
    { shell: { BENCHMARK_PROMPT_PROFILE: 'terse' } },
    'BENCHMARK_PROMPT_PROFILE is "terse" (from the shell), but it takes one of qa, minimal, raw.',
  ],
  [
    { envFile: 'BENCHMARK_REPETITIONS=0' },
    'BENCHMARK_REPETITIONS is "0" (from .env), but it takes a whole number from 1 to 10000.',
  ],
  [
    { options: { timeoutSeconds: -1 } },
    'timeoutSeconds (BENCHMARK_TIMEOUT_SECONDS) is -1 (from the qaBench() options)',
  ],
  [{ envFile: 'BENCHMARK_MAX_COST_USD 5' }, 'Write it as BENCHMARK_MAX_COST_USD=value'],
  [{ envFile: Buffer.from('BENCHMARK_AGENTS=codex', 'utf16le').toString() }, '.env is not UTF-8'],
  [{ shell: { BENCHMARK_RUN_ID: '../elsewhere' } }, 'BENCHMARK_RUN_ID is "../elsewhere"'],
  [{ shell: { BENCHMARK_REPETITIONS: '3', BENCHMARK_SEEDS: '7,8' } }, 'one seed for each of the 3'],
  [{ shell: { BENCHMARK_REGRESSION_MEASURES: 'cost_usd,speed' } }, 'it takes any of qa, tokenEfficiency,'],
])('%j is refused', (sources, message) => {
  expect(() => load(sources)).toThrow(message)
})

test('an error does not repeat a key that was given in place of its name', () => {
  const config = load({ shell: { BENCHMARK_BOT_ENV: 'BOT_KEY=sk-0123456789' } })
  expect(() => config.settingsOfAgent('bot', undefined)).toThrow('BENCHMARK_BOT_ENV is "BOT_KEY=…"')
})

test('any text in any setting is accepted, or refused by the setting’s name', () => {
  const root = temporaryFolder()
  const names = Object.keys(settingsSchema.shape).map((option) => variableName(option))
  const property = fc.property(
    fc.constantFrom(...names),
    fc.oneof(fc.string(), fc.double().map(String)),
    (name, value) => {
      try {
        expect(loadConfig(root, {}, { [name]: value }).seeds.length).toBeGreaterThan(0)
      } catch (error) {
        expect(error.message).toMatch(new RegExp(`^${name} is .* but it takes \\w`))
      }
    },
  )
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('.env.example has every setting, each with its real default', () => {
  const example = readFileSync(`${checkout}/.env.example`, 'utf8')
  const expected = [
    ...Object.keys(settingsSchema.shape).map((option) => variableName(option)),
    ...Object.keys(agentSettingsSchema.shape).map((option) => variableName(option, 'my-bot')),
    ...Object.keys(pricingSchema.shape).map((option) => priceVariableName(option, 'my-bot')),
  ]
  expect(example.match(/(?<=^# )BENCHMARK_\w+(?==)/gm).sort()).toEqual(expected.sort())
  const uncommented = load({ envFile: example.replace(/^# (?=BENCHMARK_\w+=)/gm, '') })
  expect(uncommented.settings).toEqual({ ...load({}).settings, repetitions: 1 })
  expect(uncommented.warnings).toEqual([])
})

test('secrets are told by name, by a URL’s password, or by their look when an agent gets them', () => {
  const variables = {
    OPENAI_API_KEY: 'by-its-name',
    HTTPS_PROXY: 'http://user:in-the-url@proxy.test',
    BOT_LOGIN: 'a1b2c3d4e5f6a7b8c9d0e1',
    COMMIT: 'f1b2c3d4e5f6a7b8c9d0e1',
    BOT_MODE: 'production',
    SSH_AUTH_SOCK: '/run/agent.sock',
    GIT_AUTHOR_NAME: 'the author',
    SHORT_TOKEN: 'abc',
  }
  expect(findSecrets(Object.entries(variables), ['BOT_LOGIN', 'BOT_MODE'])).toEqual([
    'by-its-name',
    'in-the-url',
    variables.BOT_LOGIN,
  ])
})

test('secrets are found inside commands, endpoints and the variables that an agent gets', () => {
  const variables = {
    BENCHMARK_BOT_CMD:
      'BOT_KEY=in-a-command bot --api-key "after-a-flag" --max-tokens 100000000 --key-file /keys/0123456789',
    BENCHMARK_BOT_BASE_URL: 'https://models.test/v1?key=in-a-query&x=1',
    BOT_HEADERS: 'Authorization: Bearer in-a-header',
  }
  expect(findSecrets(Object.entries(variables), ['BOT_HEADERS'])).toEqual([
    'in-a-command',
    'after-a-flag',
    'in-a-query',
    'in-a-header',
  ])
})
