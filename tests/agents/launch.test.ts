import { describe, expect, onTestFinished, test } from 'vitest'
import { claude } from '../../src/agents/adapters/claude.js'
import { codex } from '../../src/agents/adapters/codex.js'
import { gemini } from '../../src/agents/adapters/gemini.js'
import { opencode } from '../../src/agents/adapters/opencode.js'
import { findCredential } from '../../src/agents/credentials.js'
import { temporaryFolder } from '../support/project.js'
import { flagValue, launchRequest } from './written-stream.js'

const ENDPOINT = 'http://127.0.0.1:8123'

function credentialOf(adapter, overrides, hasOwnCommand = false) {
  return findCredential(
    { adapter, setup: launchRequest({ model: 'openai/m', ...overrides }), pricing: {} },
    { mayShare: !hasOwnCommand },
  )
}

function pretend(property, value) {
  const original = Object.getOwnPropertyDescriptor(process, property)
  Object.defineProperty(process, property, { value, configurable: true })
  onTestFinished(() => void Object.defineProperty(process, property, original))
}

describe.for([
  { adapter: codex, login: '.codex/auth.json', movedBy: 'CODEX_HOME', movedTo: 'auth.json' },
  { adapter: claude, login: '.claude/.credentials.json', movedBy: 'CLAUDE_CONFIG_DIR', movedTo: '.credentials.json' },
  {
    adapter: gemini,
    login: '.gemini/oauth_creds.json',
    movedBy: 'GEMINI_CLI_HOME',
    movedTo: '.gemini/oauth_creds.json',
  },
  {
    adapter: opencode,
    login: '.local/share/opencode/auth.json',
    movedBy: 'XDG_DATA_HOME',
    movedTo: 'opencode/auth.json',
  },
])('$adapter.family', ({ adapter, login, movedBy, movedTo }) => {
  const content = { openai: { type: 'oauth' } }
  const judgeKeys = { OPENAI_API_KEY: 'judge', GOOGLE_API_KEY: 'judge' }

  test("uses a login, wherever the user keeps it, and then gets no judge's key", () => {
    pretend('platform', 'linux')
    const userHome = temporaryFolder({ [login]: content })
    const elsewhere = temporaryFolder({ [movedTo]: content })
    const found = credentialOf(adapter, { userHome, userVariables: judgeKeys })
    expect(found.source).toEqual({ kind: 'file', path: `${userHome}/${login}`, linkAt: login })
    expect(found.variables).toEqual({})
    expect(credentialOf(adapter, { userHome, userVariables: { [movedBy]: elsewhere } }).source).toEqual({
      kind: 'file',
      path: `${elsewhere}/${movedTo}`,
      linkAt: login,
    })
    expect(credentialOf(adapter, { userHome: temporaryFolder() })).toBeUndefined()
  })

  test('sends no login to another endpoint', () => {
    const userHome = temporaryFolder({ [login]: content })
    const userVariables = { CLAUDE_CODE_OAUTH_TOKEN: 'token' }
    const found = credentialOf(adapter, { userHome, userVariables, baseUrl: ENDPOINT })
    expect(Object.values(found.variables)).toEqual(['no-key'])
  })

  test('takes the prompt on standard input, and leaves the place of the login free', () => {
    const request = launchRequest({ model: 'openai/m' })
    const launch = adapter.launch(request)
    expect(launch.input).toBeUndefined()
    expect(launch.arguments).not.toContain(request.prompt)
    expect(flagValue(launch.arguments, '--model')).toBe('openai/m')
    expect(Object.keys(launch.homeFiles ?? {})).not.toContain(login)
  })
})

test.for([
  [codex, 'm', 'OPENAI_API_KEY', 'CODEX_API_KEY'],
  [gemini, 'm', 'GOOGLE_API_KEY', 'GEMINI_API_KEY'],
  [opencode, 'openai/m', 'OPENAI_API_KEY', 'OPENAI_API_KEY'],
  [opencode, 'google/m', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
])(
  "a judge's key is the last resort, and never for a command of the user's (%#)",
  ([adapter, model, name, passedAs]) => {
    const setup = { model, userHome: temporaryFolder(), userVariables: { [name]: 'judge' } }
    expect(credentialOf(adapter, setup)).toMatchObject({
      variables: { [passedAs]: 'judge' },
      description: `the key in ${name}`,
    })
    expect(credentialOf(adapter, setup, true)).toBeUndefined()
  },
)

test("OpenCode passes over a login that lacks the model's provider", () => {
  const userHome = temporaryFolder({ '.local/share/opencode/auth.json': { openai: {} } })
  const userVariables = { ANTHROPIC_API_KEY: 'key' }
  expect(credentialOf(opencode, { userHome, userVariables, model: 'anthropic/m' }).variables).toEqual(userVariables)
})

test('on macOS Claude Code reaches the Keychain, unless it is given a token', () => {
  pretend('platform', 'darwin')
  const userHome = temporaryFolder({ 'Library/Keychains/login.keychain-db': '' })
  const { source: credential } = credentialOf(claude, { userHome })
  expect(credential).toMatchObject({ path: `${userHome}/Library/Keychains`, linkAt: 'Library/Keychains' })
  const { variables } = claude.launch(
    launchRequest({ credential, userVariables: { CLAUDE_CONFIG_DIR: '/work-account' } }),
  )
  expect(variables.CLAUDE_SECURESTORAGE_CONFIG_DIR).toBe('/work-account')
  expect(variables.CLAUDE_CONFIG_DIR).toBeUndefined()
  const userVariables = { CLAUDE_CODE_OAUTH_TOKEN: 'token' }
  expect(credentialOf(claude, { userHome, userVariables }).variables).toEqual(userVariables)
})

test.for([
  [0, true, 'bypassPermissions'],
  [0, false, 'acceptEdits'],
  [1000, false, 'bypassPermissions'],
])('for the user %i, sealed: %s, Claude Code runs in %s', ([uid, sealed, mode]) => {
  pretend('getuid', () => uid)
  expect(flagValue(claude.launch(launchRequest({ sealed })).arguments, '--permission-mode')).toBe(mode)
})

test.for([ENDPOINT, `${ENDPOINT}/`, `${ENDPOINT}/v1`])(
  'the endpoint %s gets the form that each CLI takes',
  (baseUrl) => {
    const request = launchRequest({ baseUrl, model: 'm' })
    expect(claude.launch(request).variables.ANTHROPIC_BASE_URL).toBe(ENDPOINT)
    expect(gemini.launch(request).variables.GOOGLE_GEMINI_BASE_URL).toBe(ENDPOINT)
    expect(codex.launch(request).homeFiles['.codex/config.toml']).toContain(`base_url = "${ENDPOINT}/v1"`)
    expect(opencode.launch(request).variables.OPENCODE_CONFIG_CONTENT).toContain(`"baseURL":"${ENDPOINT}/v1"`)
  },
)

test("a setting stays one value in Codex's config", () => {
  const config = codex.launch(launchRequest({ effort: 'low"\nweb_search = "live' })).homeFiles['.codex/config.toml']
  expect(config.match(/^web_search.*/gm)).toEqual(['web_search = "disabled"'])
})

test('Gemini CLI gets a prompt with an @ as a custom command, or escaped where that would run a part of it', () => {
  const launchOf = (prompt) => gemini.launch(launchRequest({ prompt }))
  expect(launchOf('Tag it @smoke.')).toMatchObject({
    input: '/bench-task',
    homeFiles: { '.gemini/commands/bench-task.toml': 'prompt = "Tag it @smoke."\n' },
  })
  expect(launchOf('Tag !{it} @smoke.').input).toBe('Tag !{it} \\@smoke.')
})

test('Gemini CLI signs in the way that its credential needs', () => {
  const userVariables = { GOOGLE_CLOUD_PROJECT: 'ours' }
  const [key, login] = gemini
    .credentials(launchRequest())
    .map((credential) => gemini.launch(launchRequest({ credential, userVariables })))
  expect(key.homeFiles['.gemini/settings.json']).toContain('gemini-api-key')
  expect(login.homeFiles['.gemini/settings.json']).toContain('oauth-personal')
  expect([key, login].map(({ variables }) => variables.GOOGLE_CLOUD_PROJECT)).toEqual([undefined, 'ours'])
})

test.for([
  [claude, { effort: 'max' }, undefined],
  [claude, { effort: 'lots' }, 'BENCHMARK_CLAUDE_EFFORT'],
  [gemini, { effort: 'low' }, 'BENCHMARK_GEMINI_MODEL'],
  [gemini, { effort: 'low', model: 'gemini-2.5-pro' }, 'a number of thinking tokens'],
  [gemini, { effort: '2048', model: 'gemini-2.5-pro' }, undefined],
  [gemini, { effort: '2048', model: 'gemini-3.1-pro-preview' }, 'minimal, low, medium, high'],
  [opencode, {}, 'BENCHMARK_OPENCODE_MODEL'],
  [opencode, { model: 'm' }, 'provider/model'],
  [opencode, { model: 'm', baseUrl: ENDPOINT }, undefined],
])('a setting that a CLI would ignore or choke on is named beforehand (%#)', ([adapter, setup, words]) => {
  expect(adapter.findProblem(launchRequest(setup))).toEqual(words && expect.stringContaining(words))
})
