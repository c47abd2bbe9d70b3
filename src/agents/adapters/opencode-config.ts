import { readFileSync } from 'node:fs'
import { parseObject } from '../../json-file.js'
import type { AgentSetup, CredentialSource, LaunchRequest, McpServer } from '../adapter.js'
import { apiRootOf } from './endpoint.js'

// What OpenCode and its fork MiMoCode have in common.

const ENDPOINT = 'custom'

type Login = Extract<CredentialSource, { kind: 'file' }>

export function modelArguments({ model, effort, baseUrl }: AgentSetup): string[] {
  return [
    ...(model ? ['--model', baseUrl === undefined ? model : `${ENDPOINT}/${model}`] : []),
    ...(effort ? ['--variant', effort] : []),
  ]
}

/** `endpointKey` names the variable that holds the key for a `baseUrl`. */
export function configOf({ model, effort, baseUrl, allowWeb, hunt }: LaunchRequest, endpointKey: string): object {
  const permission = allowWeb ? {} : { webfetch: 'deny', websearch: 'deny', codesearch: 'deny' }
  const common = { share: 'disabled', permission, ...(hunt && { mcp: serversOf(hunt.mcpServers) }) }
  if (baseUrl === undefined || !model) return common
  const endpoint = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: apiRootOf(baseUrl), apiKey: `{env:${endpointKey}}` },
    models: { [model]: { name: model, ...(effort ? { variants: { [effort]: { reasoningEffort: effort } } } : {}) } },
  }
  return { ...common, enabled_providers: [ENDPOINT], provider: { [ENDPOINT]: endpoint } }
}

function serversOf(servers: Record<string, McpServer>): object {
  const described = Object.entries(servers).map(([name, server]) => [
    name,
    server.type === 'http'
      ? { type: 'remote', url: server.url, oauth: false, timeout: 60_000 }
      : { type: 'local', command: [server.command, ...server.args], timeout: 60_000 },
  ])
  return Object.fromEntries(described)
}

export function keysOf(provider: string): CredentialSource[] {
  if (provider !== 'google') {
    const name = `${provider.toUpperCase().replace(/\W/g, '_')}_API_KEY`
    return [{ kind: 'variable', name, shared: provider === 'openai' }]
  }
  const passAs = 'GOOGLE_GENERATIVE_AI_API_KEY'
  return [
    { kind: 'variable', name: passAs },
    { kind: 'variable', name: 'GEMINI_API_KEY', passAs },
    { kind: 'variable', name: 'GOOGLE_API_KEY', passAs, shared: true },
  ]
}

/** One file holds the logins of all providers, and is of no use for one that it lacks. */
export function hasProvider(login: Login, provider: string): boolean {
  try {
    return Object.hasOwn(parseObject(readFileSync(login.path, 'utf8')) ?? {}, provider)
  } catch {
    return false
  }
}
