import path from 'node:path'
import type { Adapter, AgentSetup, CredentialSource } from '../adapter.js'
import { createCursorReader } from './cursor-reader.js'
import { KEYCHAINS, keychainIn } from './keychain.js'

// Search has no permission rule. Cursor's server honours this header, which the CLI's hidden `--exclude-tools` sends.
const NO_WEB_TOOLS = 'x-cursor-agent-exclude-tools: web_search_tool_call,web_fetch_tool_call'

export const cursor: Adapter = {
  family: 'cursor',
  binary: 'cursor-agent',
  installHint: 'curl https://cursor.com/install -fsS | bash',
  takesMcpServers: true,
  instructionsFile: 'AGENTS.md',
  loginHint: 'Run `cursor-agent login`, or set CURSOR_API_KEY.',
  credentials: (setup) => [
    { kind: 'variable', name: 'CURSOR_API_KEY' },
    { kind: 'variable', name: 'CURSOR_AUTH_TOKEN' },
    ...loginsOf(setup),
  ],
  findProblem: ({ baseUrl }) =>
    baseUrl === undefined ? undefined : "Cursor works only with Cursor's own service. Unset BENCHMARK_CURSOR_BASE_URL.",
  launch: ({ model, allowWeb, workspace, credential, hunt }) => ({
    arguments: [
      ...['--print', '--output-format', 'stream-json', '--force', '--trust', '--workspace', workspace],
      ...['--model', model ?? 'auto'],
      ...(allowWeb ? [] : ['--header', NO_WEB_TOOLS]),
      ...(hunt ? ['--approve-mcps'] : []),
    ],
    variables: credentialStoreOf(credential),
    homeFiles: {
      ...(hunt && { '.cursor/mcp.json': JSON.stringify({ mcpServers: hunt.mcpServers }) }),
      '.cursor/cli-config.json': JSON.stringify({
        version: 1,
        editor: { vimMode: false },
        permissions: { allow: [], deny: allowWeb ? [] : ['WebFetch(*)'] },
      }),
    },
  }),
  createReader: createCursorReader,
}

function loginsOf({ userHome, userVariables }: AgentSetup): CredentialSource[] {
  if (process.platform !== 'darwin') {
    const configHome = userVariables.XDG_CONFIG_HOME || path.join(userHome, '.config')
    return [{ kind: 'file', path: path.join(configHome, 'cursor/auth.json'), linkAt: '.config/cursor/auth.json' }]
  }
  return [
    { kind: 'file', path: path.join(userHome, '.cursor/auth.json'), linkAt: '.cursor/auth.json' },
    keychainIn(userHome),
  ]
}

/** The CLI saves even a key that it is given, by default to the Keychain on macOS, which a private HOME lacks. */
function credentialStoreOf(credential: CredentialSource | undefined): Record<string, string> {
  if (credential?.kind !== 'file') return { AGENT_CLI_CREDENTIAL_STORE: 'memory' }
  return process.platform === 'darwin' && credential.linkAt !== KEYCHAINS ? { AGENT_CLI_CREDENTIAL_STORE: 'file' } : {}
}
