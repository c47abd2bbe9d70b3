import path from 'node:path'
import type { Adapter, LaunchRequest, McpServer } from '../adapter.js'
import { createCodexReader } from './codex-reader.js'
import { apiRootOf } from './endpoint.js'
import { warningHooks } from './warning-hook.js'

const KEY = 'CODEX_API_KEY'

export const codex: Adapter = {
  family: 'codex',
  binary: 'codex',
  installHint: 'npm install -g @openai/codex',
  takesMcpServers: true,
  instructionsFile: 'AGENTS.md',
  loginHint: `Run \`codex login\` (a login in the system's keyring is not used), or set ${KEY}.`,
  credentials: ({ userHome, userVariables }) => [
    { kind: 'variable', name: KEY },
    {
      kind: 'file',
      path: path.resolve(userVariables.CODEX_HOME || path.join(userHome, '.codex'), 'auth.json'),
      linkAt: '.codex/auth.json',
    },
    { kind: 'variable', name: 'OPENAI_API_KEY', passAs: KEY, shared: true },
  ],
  launch: (request) => ({
    arguments: [
      ...['exec', '--json', '--skip-git-repo-check'],
      // Its own sandbox needs bubblewrap too, and where that fails it exits with 0 although no tool worked.
      ...['--sandbox', 'danger-full-access'],
      ...(request.model ? ['--model', request.model] : []),
      // The only hook in its new HOME is ours, and nobody is there to approve it.
      ...(request.hunt ? ['--dangerously-bypass-hook-trust'] : []),
      '-',
    ],
    homeFiles: {
      '.codex/config.toml': configOf(request),
      ...(request.hunt && {
        '.codex/hooks.json': JSON.stringify({ hooks: warningHooks(request.hunt, 'PostToolUse') }),
      }),
    },
  }),
  createReader: createCodexReader,
}

function configOf({ effort, baseUrl, allowWeb, hunt }: LaunchRequest): string {
  const settings = {
    approval_policy: 'never',
    // A login shell would replace the PATH.
    allow_login_shell: false,
    web_search: allowWeb ? 'live' : 'disabled',
    check_for_update_on_startup: false,
    'analytics.enabled': false,
    // These two come with the user's account, not from HOME.
    'features.apps': false,
    'features.plugins': false,
    'features.unbounded_connection_retries': false,
    ...(effort ? { model_reasoning_effort: effort } : {}),
    ...(baseUrl ? providerAt(baseUrl) : {}),
    ...serversOf(hunt?.mcpServers ?? {}),
  }
  // JSON's strings, numbers, booleans and lists are TOML's too.
  return Object.entries(settings)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('')
}

function serversOf(servers: Record<string, McpServer>): object {
  const always = { required: true, startup_timeout_sec: 60, default_tools_approval_mode: 'approve' }
  const settings = Object.entries(servers).flatMap(([name, { type: _, ...server }]) =>
    Object.entries({ ...server, ...always }).map(([key, value]) => [`mcp_servers.${name}.${key}`, value]),
  )
  return Object.fromEntries(settings)
}

function providerAt(baseUrl: string): object {
  return {
    model_provider: 'custom',
    'model_providers.custom.name': 'custom',
    'model_providers.custom.base_url': apiRootOf(baseUrl),
    'model_providers.custom.env_key': KEY,
    'model_providers.custom.wire_api': 'responses',
    'model_providers.custom.request_max_retries': 2,
    'model_providers.custom.stream_max_retries': 2,
  }
}
